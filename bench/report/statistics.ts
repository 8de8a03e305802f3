import { Random } from "../../algorithms/sampling/random.js";

export interface Ratio {
  readonly ratio: number;
  /** The 95% confidence interval. Absent if there is only one seed. */
  readonly interval?: readonly [number, number];
}

const RESAMPLES = 2000;

export const mean = (values: readonly number[]): number =>
  values.reduce((sum, value) => sum + value, 0) / values.length;

export const geometricMean = (values: readonly number[]): number => Math.exp(mean(values.map(Math.log)));

/**
 * The geometric mean of paired ratios, given as logarithms, by task and then by seed. The interval is a
 * percentile bootstrap (Efron 1979) of the seeds within each task, so it speaks of these tasks and no others.
 */
export function pairedRatio(logRatios: readonly (readonly number[])[]): Ratio {
  const centres = logRatios.map(mean);
  const centre = mean(centres);
  if (logRatios.some((seeds) => seeds.length < 2)) return { ratio: Math.exp(centre) };
  const random = new Random("bootstrap");
  const shiftOf = (seeds: readonly number[], task: number): number =>
    // Resampling n values understates their variance by (n − 1)/n, which matters with few seeds.
    (mean(seeds.map(() => seeds[random.below(seeds.length)])) - centres[task]) *
    Math.sqrt(seeds.length / (seeds.length - 1));
  const shifts = Float64Array.from({ length: RESAMPLES }, () => mean(logRatios.map(shiftOf))).sort();
  const at = (share: number): number => Math.exp(centre + shifts[Math.round(share * (RESAMPLES - 1))]);
  return { ratio: Math.exp(centre), interval: [at(0.025), at(0.975)] };
}
