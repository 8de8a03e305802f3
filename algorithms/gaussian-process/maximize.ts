import { minimize } from "../numerics/lbfgs.js";
import { type Batch, drawPositions } from "../sampling/batch.js";
import { perturb, snap } from "../sampling/neighbours.js";
import type { Random } from "../sampling/random.js";
import type { Parameter } from "../space/parameter.js";
import type { Point, Space } from "../space/space.js";
import type { Surface } from "./surface.js";

export interface Landscape {
  readonly space: Space;
  readonly surface: Surface;
  /** The chance that a trial gives a result, if any has failed. */
  readonly survival?: (positions: Float64Array) => number;
  /** The positions of the best trials, best first. */
  readonly leaders: readonly Float64Array[];
  /** The share of the full search to spend, from 0 to 1. */
  readonly effort: number;
  readonly useGradients: boolean;
}

interface Candidate {
  readonly positions: Float64Array;
  readonly score: number;
}

const RANDOM_CANDIDATES = 96;
const LOCAL_CANDIDATES = 160;
const STARTS = 3;
const ROUNDS = 2;
const NEIGHBOURS = 32;
const CLIMB_EVALUATIONS = 15;
/** An ordered parameter with more values than this is climbed as if it were continuous, then rounded. */
const SMOOTH_LEVELS = 16;

const EDGE_COST = 0.12;

const isSmooth = ({ ordered, levels }: Parameter): boolean => ordered && levels > SMOOTH_LEVELS;

/** Doubt is always greatest at the ends of a range, which draws too many trials there (Siivola et al. 2018). */
function edgeCost({ parameters }: Space, positions: Float64Array): number {
  let sum = 0;
  for (let i = 0; i < positions.length; i++) {
    const square = (2 * positions[i] - 1) ** 2;
    if (isSmooth(parameters[i])) sum += square * square * square;
  }
  return EDGE_COST * sum;
}

/** The best `count` of the positions that are not yet tried. */
function bestUntried(
  { space, surface, survival }: Landscape,
  batch: Batch,
  pool: Float64Array[],
  count: number,
): Candidate[] {
  for (const positions of pool) space.settlePositions(positions);
  const scores = surface.scoreAll(pool);
  const best: Candidate[] = [];
  for (let i = 0; i < pool.length; i++) {
    const bar = best.length === count ? best[count - 1].score : -Infinity;
    let score = scores[i] > bar ? scores[i] - edgeCost(space, pool[i]) : bar;
    // Squaring the chance makes up for the doubt that the model keeps about a failing region.
    if (survival && score > bar) score += 2 * Math.log(survival(pool[i]));
    if (!(score > bar)) continue;
    if (best.some((other) => other.score === score) || batch.isTried(space.pointAt(pool[i]))) continue;
    best.push({ positions: pool[i], score });
    best.sort((a, b) => b.score - a.score).splice(count);
  }
  return best;
}

/** Follows the acquisition's gradient in the parameters that are smooth enough. */
function climb({ space, surface }: Landscape, smooth: readonly number[], from: Float64Array): Float64Array {
  const positions = from.slice();
  const { x } = minimize({
    evaluate(moved: Float64Array, gradient: Float64Array): number {
      for (let k = 0; k < smooth.length; k++) positions[smooth[k]] = moved[k];
      const { score, slopes } = surface.slopeAt(positions);
      for (let k = 0; k < smooth.length; k++) gradient[k] = -slopes[smooth[k]];
      return -score;
    },
    start: Float64Array.from(smooth, (i) => from[i]),
    lower: new Float64Array(smooth.length),
    upper: new Float64Array(smooth.length).fill(1),
    maxEvaluations: CLIMB_EVALUATIONS,
    tolerance: 1e-3,
    firstStep: 0.05,
  });
  for (let k = 0; k < smooth.length; k++) positions[smooth[k]] = snap(space.parameters[smooth[k]], x[k]);
  return positions;
}

/**
 * An untried point of high acquisition value. It scores random points and neighbours of the best trials,
 * then improves the best few by turns of gradient ascent and of random moves, which also change categories.
 */
export function maximizeAcquisition(landscape: Landscape, batch: Batch, random: Random): Point | undefined {
  const { space, leaders, effort } = landscape;
  const { parameters } = space;
  const pool: Float64Array[] = [];
  for (let i = 0; i < 2 + RANDOM_CANDIDATES * effort; i++) {
    pool.push(drawPositions(space, random).map((position, j) => snap(parameters[j], position)));
  }
  for (let i = 0; i < 2 + LOCAL_CANDIDATES * effort; i++) {
    pool.push(perturb(space, leaders[Math.floor(random.uniform() ** 2 * leaders.length)], random));
  }
  const starts = Math.floor(STARTS * effort);
  const candidates = bestUntried(landscape, batch, pool, Math.max(starts, 1));

  const smooth = parameters.flatMap((parameter, i) =>
    landscape.useGradients && isSmooth(parameter) ? [i] : [],
  );
  const refined = candidates.slice(0, starts).map((start) => {
    let current = start;
    for (let round = 0; round < ROUNDS; round++) {
      const centre = smooth.length > 0 ? climb(landscape, smooth, current.positions) : current.positions;
      const around = Array.from({ length: NEIGHBOURS - 1 }, () => perturb(space, centre, random));
      const [next] = bestUntried(landscape, batch, [centre, ...around], 1);
      if (next !== undefined && next.score > current.score) current = next;
    }
    return current;
  });
  const [winner] = [...refined, ...candidates].sort((a, b) => b.score - a.score);
  return winner && space.pointAt(winner.positions);
}
