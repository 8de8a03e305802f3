import { normalQuantile } from "../numerics/normal.js";
import type { Random } from "../sampling/random.js";
import type { Parameter } from "../space/parameter.js";
import { confine, spacingAt } from "./axes.js";
import { Covariance } from "./covariance.js";
import { type Rates, sum } from "./rates.js";

/** The search distribution N(mean, σ²C) over the ordered parameters, with its evolution paths. */
export interface Gaussian {
  readonly mean: readonly number[];
  readonly sigma: number;
  readonly covariance: Covariance;
  readonly pSigma: readonly number[];
  readonly pC: readonly number[];
  /** (1 − cσ)^(2g): the share of its final variance that pσ still lacks. */
  readonly pathDeficit: number;
}

export interface Draw {
  /** Before any rounding or folding into the bounds. */
  readonly coordinates: readonly number[];
  /** It was drawn before the last update. */
  readonly stale: boolean;
}

/** In ranges. A wider distribution looks the same once it is folded into the bounds. */
const WIDEST = 0.5;
const LEAST_VARIANCE = 1e-100;

const lengthOf = (vector: readonly number[]): number => Math.sqrt(sum(vector.map((x) => x * x)));

export function startGaussian(mean: readonly number[], sigma: number): Gaussian {
  const zeros = mean.map(() => 0);
  const covariance = Covariance.identity(mean.length);
  return { mean, sigma: Math.min(sigma, WIDEST), covariance, pSigma: zeros, pC: zeros, pathDeficit: 1 };
}

export function stdDevOf({ sigma, covariance }: Gaussian, i: number): number {
  return sigma * Math.sqrt(covariance.variance(i));
}

export function drawCoordinates({ mean, sigma, covariance }: Gaussian, random: Random): number[] {
  return covariance.colour(mean.map(() => random.normal())).map((y, i) => mean[i] + sigma * y);
}

/** One generation of CMA-ES with negative weights (Hansen, arXiv:1604.00772, figure 6). Draws come best first. */
export function updateGaussian(
  old: Gaussian,
  axes: readonly Parameter[],
  ranked: readonly Draw[],
  { weights, muEff, c1, cMu, cC, cSigma, dSigma, chi }: Rates,
): Gaussian {
  const d = axes.length;
  if (d === 0) return old;
  const shift = old.mean.map(() => 0);
  let weightUsed = 0;
  const terms = ranked.flatMap(({ coordinates, stale }, rank) => {
    const weight = weights[rank];
    // A stale draw may be poor only because the mean has moved on, which says nothing against its direction.
    if (stale && weight < 0) return [];
    weightUsed += weight;
    const step = coordinates.map((x, i) => (x - old.mean[i]) / old.sigma);
    const length = stale || weight < 0 ? lengthOf(old.covariance.whiten(step)) : 0;
    if (weight < 0) return { weight: (cMu * weight * d) / (length * length + 1e-8), vector: step };
    // It is also shortened to a length that a fresh one could have (Hansen 2011, on injected solutions).
    const shortening = Math.min(1, (Math.sqrt(d) + (2 * d) / (d + 2)) / length);
    const vector = step.map((y) => shortening * y);
    for (let i = 0; i < d; i++) shift[i] += weight * vector[i];
    return { weight: cMu * weight, vector };
  });
  const mean = old.mean.map((m, i) => confine(axes[i], m + old.sigma * shift[i]));

  const pSigma = old.covariance
    .whiten(shift)
    .map((z, i) => (1 - cSigma) * old.pSigma[i] + Math.sqrt(cSigma * (2 - cSigma) * muEff) * z);
  const pathDeficit = old.pathDeficit * (1 - cSigma) ** 2;
  const pathLength = lengthOf(pSigma);
  const h = pathLength / Math.sqrt(1 - pathDeficit) < (1.4 + 2 / (d + 1)) * chi ? 1 : 0;
  const pC = shift.map((y, i) => (1 - cC) * old.pC[i] + h * Math.sqrt(cC * (2 - cC) * muEff) * y);
  const sigma = Math.min(
    old.sigma * Math.exp(Math.min(1, (cSigma / dSigma) * (pathLength / chi - 1))),
    WIDEST / Math.sqrt(Math.max(...axes.map((_, i) => old.covariance.variance(i)))),
  );

  // The margin: a draw leaves a stepped axis's current value with a chance of about 1/(dλ) or more.
  // Without it the axis freezes once its spread is under a step (Hamano et al. 2022).
  const reach = -2 * normalQuantile(1 / (2 * d * ranked.length));
  const floors = axes.map((axis, i) => (spacingAt(axis, mean[i]) / (reach * sigma)) ** 2 + LEAST_VARIANCE);
  const decay = 1 + c1 * (1 - h) * cC * (2 - cC) - c1 - cMu * weightUsed;
  const covariance = old.covariance.updated(decay, [{ weight: c1, vector: pC }, ...terms], floors);
  return { mean, sigma, covariance, pSigma, pC, pathDeficit };
}
