/** The constants of one update, under the symbols of Hansen's tutorial (arXiv:1604.00772, table 1). */
export interface Rates {
  /** By rank, best first. The positive ones sum to 1, and the worse half are negative. */
  readonly weights: readonly number[];
  readonly muEff: number;
  readonly c1: number;
  readonly cMu: number;
  readonly cC: number;
  readonly cSigma: number;
  readonly dSigma: number;
  /** The expected length of a standard normal vector. */
  readonly chi: number;
}

export const sum = (values: readonly number[]): number => values.reduce((total, value) => total + value, 0);

const effectiveCount = (weights: number[]): number => sum(weights) ** 2 / sum(weights.map((w) => w * w));

export function defaultPopulation(dimensions: number): number {
  return 4 + Math.floor(3 * Math.log(dimensions));
}

/** A diagonal covariance has fewer entries to learn, so it learns (d + 2)/3 times as fast (Ros and Hansen 2008). */
export function ratesFor(d: number, population: number, diagonal: boolean): Rates {
  const raw = Array.from({ length: population }, (_, i) => Math.log((population + 1) / (2 * (i + 1))));
  const [good, bad] = [raw.filter((w) => w > 0), raw.filter((w) => w < 0)];
  const muEff = effectiveCount(good);
  const haste = diagonal ? (d + 2) / 3 : 1;
  const c1 = (haste * 2) / ((d + 1.3) ** 2 + muEff);
  const cMu = Math.min(1 - c1 - 1e-8, (haste * 2 * (muEff - 2 + 1 / muEff)) / ((d + 2) ** 2 + muEff));
  const badTotal = Math.min(
    1 + c1 / cMu,
    1 + (2 * effectiveCount(bad)) / (muEff + 2),
    (1 - c1 - cMu) / (d * cMu),
  );
  const [goodScale, badScale] = [1 / sum(good), -badTotal / sum(bad)];
  const cSigma = (muEff + 2) / (d + muEff + 5);
  return {
    weights: raw.map((w) => w * (w > 0 ? goodScale : badScale)),
    muEff,
    c1,
    cMu,
    cC: (4 + muEff / d) / (d + 4 + (2 * muEff) / d),
    cSigma,
    dSigma: 1 + cSigma + 2 * Math.max(0, Math.sqrt((muEff - 1) / (d + 1)) - 1),
    chi: Math.sqrt(d) * (1 - 1 / (4 * d) + 1 / (21 * d * d)),
  };
}
