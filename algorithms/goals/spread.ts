import type { Random } from "../sampling/random.js";

/** The weight of the sum, which makes a point win over one that it dominates and ties with in the maximum. */
const AUGMENTATION = 0.05;
/** Fractions of √5, √2 and √3: steps that fill a cube evenly (Weyl 1916). */
const STEPS = [(Math.sqrt(5) - 1) / 2, Math.SQRT2 - 1, Math.sqrt(3) - 1];
const LARGEST_COST = 1e12;

/** Each objective's gap to its best value, as a share of the median's. */
function normalized(costs: Float64Array): Float64Array {
  // Halving keeps differences finite for costs near the largest double.
  const sorted = costs.map((cost) => cost / 2).sort();
  const [best] = sorted;
  const typical = sorted.find((cost, rank) => rank >= sorted.length >> 1 && cost > best);
  return costs.map((cost) =>
    typical === undefined ? 0 : Math.min((cost / 2 - best) / (typical - best), LARGEST_COST),
  );
}

/** Weights that sum to 1: the gaps between cuts of the unit interval. */
function weightsAt(cuts: readonly number[]): number[] {
  const ends = [0, ...cuts.toSorted((a, b) => a - b), 1];
  return ends.slice(1).map((end, i) => end - ends[i]);
}

/**
 * The places of up to `count` points, given an array of costs per objective. Each is the best of those left
 * by the augmented Chebyshev function max(w·y) + ρ·Σy (Steuer and Choo 1983), so none left dominates it.
 * The weights w change with each pick, which spreads the picks along the Pareto front, concave parts too.
 * That takes linear time, where sorting into fronts would take quadratic.
 */
export function spreadAlongFront(costs: readonly Float64Array[], count: number, random: Random): number[] {
  const size = costs[0].length;
  if (costs.length === 1) {
    const [losses] = costs;
    return [...losses.keys()].sort((a, b) => losses[a] - losses[b]).slice(0, count);
  }
  const gaps = costs.map(normalized);
  const sums = gaps[0].map((_, place) => AUGMENTATION * gaps.reduce((sum, axis) => sum + axis[place], 0));
  const offsets = gaps.slice(1).map(() => random.uniform());
  const picks: number[] = [];
  while (picks.length < Math.min(count, size)) {
    const weights = weightsAt(offsets.map((offset, i) => (offset + picks.length * STEPS[i]) % 1));
    let [winner, least] = [0, Infinity];
    for (let place = 0; place < size; place++) {
      let largest = 0;
      for (let i = 0; i < gaps.length; i++) largest = Math.max(largest, weights[i] * gaps[i][place]);
      if (largest + sums[place] < least) [winner, least] = [place, largest + sums[place]];
    }
    picks.push(winner);
    sums[winner] = Infinity;
  }
  return picks;
}
