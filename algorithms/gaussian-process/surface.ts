import type { Acquisition } from "./acquisition.js";
import type { Posterior } from "./posterior.js";

export interface Slope {
  readonly score: number;
  /** By position. It may be a view, soon overwritten. */
  readonly slopes: Float64Array;
}

/** How promising each place of the space is. Higher is better. */
export interface Surface {
  scoreAll(pool: readonly Float64Array[]): Float64Array;
  slopeAt(positions: Float64Array): Slope;
}

export function surfaceOf(posterior: Posterior, acquisition: Acquisition): Surface {
  return {
    scoreAll: (pool) => posterior.scoreAll(pool, acquisition.score),
    slopeAt(positions: Float64Array): Slope {
      const { mean, stdDev } = posterior.predict(positions);
      const { byMean, byStdDev } = acquisition.slopes(mean, stdDev);
      return {
        score: acquisition.score(mean, stdDev),
        slopes: posterior.gradient(byMean, byStdDev / (2 * stdDev)),
      };
    },
  };
}

/** Scores are logarithms, so their sum stands for a product. Needs at least one surface. */
export function sumOf(surfaces: readonly Surface[]): Surface {
  const add = (a: Float64Array, b: Float64Array): Float64Array => a.map((value, i) => value + b[i]);
  return {
    scoreAll: (pool) => surfaces.map((surface) => surface.scoreAll(pool)).reduce(add),
    slopeAt: (positions) =>
      surfaces
        .map((surface) => surface.slopeAt(positions))
        .reduce((a, b) => ({ score: a.score + b.score, slopes: add(a.slopes, b.slopes) })),
  };
}
