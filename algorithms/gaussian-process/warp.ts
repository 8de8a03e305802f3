import { clamp } from "../numerics/basics.js";

const KNEE = 0.3;

/**
 * Turns losses into targets of mean 0 and variance 1, after log(loss − best + knee). The logarithm
 * spreads out the best results and stops a diverged trial from flattening the rest. The knee is a share
 * of the gap from the best to the median, so shifting or scaling the objective changes nothing.
 */
export function warpLosses(losses: Float64Array): Float64Array {
  // Halving keeps differences finite for losses near the largest double.
  const sorted = losses.map((loss) => loss / 2).sort();
  const best = sorted[0];
  const typical = sorted.find((loss, rank) => rank >= sorted.length >> 1 && loss > best);
  if (typical === undefined) return new Float64Array(losses.length);
  return standardize(
    losses.map((loss) => Math.log(KNEE + clamp((loss / 2 - best) / (typical - best), 0, 10))),
  );
}

export function standardize(values: Float64Array): Float64Array {
  const mean = values.reduce((sum, value) => sum + value, 0) / values.length;
  const variance = values.reduce((sum, value) => sum + (value - mean) ** 2, 0) / values.length;
  const stdDev = Math.max(Math.sqrt(variance), 1e-10);
  return values.map((value) => (value - mean) / stdDev);
}
