import erfc from "@stdlib/math-base-special-erfc";
import erfcinv from "@stdlib/math-base-special-erfcinv";

export const LOG_ROOT_TWO_PI: number = 0.5 * Math.log(2 * Math.PI);

export function normalLogPdf(z: number): number {
  return -0.5 * z * z - LOG_ROOT_TWO_PI;
}

export function normalCdf(z: number): number {
  return 0.5 * erfc(-z / Math.SQRT2);
}

export function normalQuantile(share: number): number {
  return -Math.SQRT2 * erfcinv(2 * share);
}

/** Below this z, asymptotic series replace formulas that would underflow or cancel. */
const FAR_TAIL = -25;

export function normalLogCdf(z: number): number {
  if (z > FAR_TAIL) return Math.log(normalCdf(z));
  const u = 1 / (z * z);
  return normalLogPdf(z) - Math.log(-z) + Math.log1p(u * (-1 + u * (3 - 15 * u)));
}

/** log(z·Φ(z) + φ(z)): the log of the expected improvement of a standard normal (Ament et al. 2023). */
export function logImprovement(z: number): number {
  if (z > FAR_TAIL) return Math.log(z * normalCdf(z) + Math.exp(normalLogPdf(z)));
  const u = 1 / (z * z);
  return normalLogPdf(z) + Math.log(u) + Math.log1p(u * (-3 + u * (15 - 105 * u)));
}
