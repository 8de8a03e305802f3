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
 * The geometric mean of paired ratios, given as each seed's mean logarithm over the tasks. The interval is a
 * percentile bootstrap (Efron 1979) of whole seeds, since tasks that share a space share a seed's draws.
 */
export function pairedRatio(bySeed: readonly number[]): Ratio {
  const { length } = bySeed;
  const centre = mean(bySeed);
  if (length < 2) return { ratio: Math.exp(centre) };
  const random = new Random("bootstrap");
  const shifts = Float64Array.from(
    { length: RESAMPLES },
    () => mean(bySeed.map(() => bySeed[random.below(length)])) - centre,
  ).sort();
  // Few values make a bootstrap too narrow: by √((n − 1)/n), and by the heavier tails of Student's t.
  const widening = Math.sqrt(length / (length - 1)) * (1 + 1.4 / (length - 1));
  const at = (share: number): number =>
    Math.exp(centre + widening * shifts[Math.round(share * (RESAMPLES - 1))]);
  return { ratio: Math.exp(centre), interval: [at(0.025), at(0.975)] };
}
