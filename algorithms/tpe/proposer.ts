import { type Ranking, rankByLoss } from "../goals/ranking.js";
import type { History } from "../history/history.js";
import { TrialState } from "../history/table.js";
import { clamp } from "../numerics/basics.js";
import { drawPositions, type Proposer } from "../sampling/batch.js";
import { snap } from "../sampling/neighbours.js";
import type { Random } from "../sampling/random.js";
import { survivalModel } from "../sampling/survival.js";
import type { Point, Space } from "../space/space.js";
import { Parzen } from "./parzen.js";

export interface TpeOptions {
  readonly gamma: number;
  readonly priorWeight: number;
  readonly candidates: number;
  /** How many points the call will ask for. */
  readonly count: number;
  /** Picks the good trials, where the loss alone does not. */
  readonly ranking?: Ranking;
}

export const TPE_DEFAULTS = { gamma: 0.25, priorWeight: 1, candidates: 24 } as const;

/** The chance that a candidate takes a parameter from another good trial, since many act on their own. */
const CROSSOVER = 0.3;
/** A bad trial speaks against its own surroundings, less widely than a good one speaks for them. */
const BAD_WIDTH = 0.75;
const MOST_GOOD = 25;
const MOST_BAD = 256;
const MOST_PENDING = 256;
/** Candidates times parameters times points in one call. */
const CALL_BUDGET = 4e6;

function kernelWidths(space: Space, good: readonly Float64Array[], trials: number): Float64Array {
  return Float64Array.from(space.parameters, ({ ordered, levels }, i) => {
    if (!ordered) return clamp((0.85 * levels) / (good.length + 1 + levels), 0.05, 0.8);
    const mean = good.reduce((sum, positions) => sum + positions[i], 0) / good.length;
    const squares = good.reduce((sum, positions) => sum + (positions[i] - mean) ** 2, 0);
    return Math.max(0.9 * Math.sqrt(squares / (good.length || 1)), 0.55 / Math.sqrt(trials), 0.5 / levels);
  });
}

function drawNear(
  space: Space,
  positions: Float64Array,
  { centres, rank, widths }: { centres: readonly Float64Array[]; rank: number; widths: Float64Array },
  random: Random,
): Float64Array {
  for (let i = 0; i < positions.length; i++) {
    const parameter = space.parameters[i];
    const share = random.uniform() / CROSSOVER;
    const centre = centres[share < 1 ? Math.floor(share * centres.length) : rank][i];
    if (parameter.ordered) {
      const moved = centre + widths[i] * random.normal();
      positions[i] = snap(parameter, moved < 0 ? -moved : moved > 1 ? 2 - moved : moved);
    } else {
      positions[i] = random.uniform() < widths[i] ? random.below(parameter.levels) : centre;
    }
  }
  return positions;
}

/**
 * The tree-structured Parzen estimator (Bergstra et al. 2011): draw candidates from the density of the good
 * trials, and keep the one where it most exceeds the density of the rest.
 * Needs a finished trial, and scratch memory for as long as it is used.
 */
export function tpeProposer(space: Space, history: History, options: TpeOptions): Proposer {
  const { table, finished } = history;
  const reused = new Float64Array(space.dimensions);
  const positionsOf = (row: number): Float64Array => space.positionsInto(reused, table.codes, row);
  const ranking = options.ranking ?? rankByLoss(history);
  // A trial that ties with the worst is not good, or the search would close in on some spot of a plateau.
  const goodRows = ranking
    .best(Math.min(Math.ceil(3 * options.gamma * Math.sqrt(finished.length)), MOST_GOOD))
    .filter(ranking.beatsWorst);
  const centres = goodRows.map((row) => positionsOf(row).slice());
  // Weights fall with the square of the rank, and average 1.
  const size = centres.length;
  const weights = centres.map((_, rank) => (6 * (size - rank) ** 2) / ((size + 1) * (2 * size + 1)));
  const widths = kernelWidths(space, centres, finished.length);
  const { priorWeight } = options;

  const good = new Parzen(space, { widths, priorWeight, capacity: centres.length });
  for (const [rank, centre] of centres.entries()) good.add(centre, weights[rank]);

  // Failed trials join the bad group. So do running ones and the batch itself, which keeps points apart.
  const badCount = Math.min(table.size - history.running.length - goodRows.length, MOST_BAD);
  const bad = new Parzen(space, {
    widths: widths.map((width, i) => (space.parameters[i].ordered ? BAD_WIDTH * width : width)),
    priorWeight,
    capacity: badCount + Math.min(history.running.length + options.count, MOST_PENDING),
  });
  for (let i = 0, added = 0; added < badCount; i++) {
    const row = history.rows[i];
    if (table.states[row] === TrialState.running || goodRows.includes(row)) continue;
    bad.add(positionsOf(row), 1);
    added++;
  }
  for (const row of history.running.slice(0, MOST_PENDING / 2)) bad.add(positionsOf(row), 1);

  const drawCandidate = (random: Random): Float64Array => {
    let share = random.uniform() * (centres.length + priorWeight);
    for (let rank = 0; rank < centres.length; rank++) {
      share -= weights[rank];
      if (share < 0) return drawNear(space, reused, { centres, rank, widths }, random);
    }
    return drawPositions(space, random).map((position, i) => snap(space.parameters[i], position));
  };

  const candidates = clamp(
    options.candidates,
    1,
    Math.min(10_000, CALL_BUDGET / (options.count * space.dimensions)),
  );
  const survival = survivalModel(space, history);
  let seen = 0;
  return (batch, random) => {
    while (seen < batch.points.length) bad.add(space.positionsOf(batch.points[seen++]), 1);
    let winner: Point | undefined;
    let highest = -Infinity;
    // Where most draws are repeats, drawing goes on for a while to find one that is not.
    for (let draws = 0; draws < (winner ? candidates : 4 * candidates); draws++) {
      const positions = space.settlePositions(drawCandidate(random));
      let score = good.logDensity(positions) - bad.logDensity(positions);
      if (survival && score > highest) score += Math.log(survival(positions));
      if (!(score > highest)) continue;
      const point = space.pointAt(positions);
      if (!batch.isTried(point)) [winner, highest] = [point, score];
    }
    return winner;
  };
}
