import type { History } from "../history/history.js";
import { TrialState } from "../history/table.js";
import { clamp } from "../numerics/basics.js";
import type { Proposer } from "../sampling/batch.js";
import type { Space } from "../space/space.js";
import type { Acquisition } from "./acquisition.js";
import { fitHyperparameters } from "./fit.js";
import type { Observations } from "./likelihood.js";
import { maximizeAcquisition } from "./maximize.js";
import { Posterior } from "./posterior.js";
import { warpLosses } from "./warp.js";

export interface GaussianProcessOptions {
  readonly acquisitionFor: (best: number) => Acquisition;
  readonly useGradients: boolean;
  /** How many points the call will ask for. */
  readonly count: number;
}

const FITTED_TRIALS = 112;
const MOST_PENDING = 128;
const LEADERS = 5;
/** Multiplications per candidate, times points, up to which every point of a call gets the full search. */
const CALL_BUDGET = 4e6;

/** At most `limit` rows, which bounds a call's cost: the best half, and a fair sample of the rest. */
function selectRows(history: History, limit: number): number[] {
  const rows = new Set(history.best(limit / 2));
  for (let i = 0; i < history.rows.length && rows.size < limit; i++) {
    if (history.table.states[history.rows[i]] !== TrialState.running) rows.add(history.rows[i]);
  }
  return [...rows];
}

/** A failed trial counts as the worst result, which steers the search away from its region. */
function observationsOf(space: Space, { table }: History, rows: readonly number[]): Observations {
  const losses = Float64Array.from(rows, (row) => table.losses[row]);
  const warped = warpLosses(losses.filter(Number.isFinite));
  const worst = Math.max(1, ...warped);
  let next = 0;
  return {
    positions: rows.map((row) => space.positionsOf(table.point(row))),
    targets: losses.map((loss) => (Number.isFinite(loss) ? warped[next++] : worst)),
  };
}

/** Needs a finished trial, and scratch memory for as long as it is used. */
export function gaussianProcessProposer(
  space: Space,
  history: History,
  options: GaussianProcessOptions,
): Proposer {
  const { dimensions } = space;
  const rows = selectRows(history, 2 * Math.round(clamp(15_000 / dimensions, FITTED_TRIALS / 2, 150)));
  const observations = observationsOf(space, history, rows);
  const isFitted = (_: unknown, i: number): boolean => (i * FITTED_TRIALS) % rows.length < FITTED_TRIALS;
  const hyperparameters = fitHyperparameters(space, {
    positions: observations.positions.filter(isFitted),
    targets: observations.targets.filter(isFitted),
  });
  const pending = Math.min(history.running.length + options.count - 1, MOST_PENDING);
  const posterior = new Posterior(observations, hyperparameters, pending);
  const leaders = observations.positions.slice(0, Math.min(LEADERS, history.finished.length));
  let best = Math.min(...leaders.map((position) => posterior.predict(position).mean));

  // A point that is still running is believed to give its predicted value (Ginsbourger et al. 2010).
  // No doubt remains there, so the next point of a batch goes elsewhere.
  const believe = (point: Float64Array): void =>
    posterior.observe(space.positionsOf(point), ({ mean }) => {
      best = Math.min(best, mean);
      return mean;
    });
  for (const row of history.running.slice(0, MOST_PENDING / 2)) believe(history.table.point(row));

  const { capacity } = posterior;
  const effort = Math.min(1, CALL_BUDGET / (options.count * capacity * (4 * dimensions + capacity / 2)));
  let believed = 0;
  return (batch, random) => {
    while (believed < batch.points.length) believe(batch.points[believed++]);
    // Once the model has no room for more of the batch, a light search keeps the points apart by chance.
    const crowded = believed + Math.min(history.running.length, MOST_PENDING / 2) > pending;
    const landscape = {
      space,
      posterior,
      leaders,
      acquisition: options.acquisitionFor(best),
      effort: crowded ? Math.min(effort, 0.05) : effort,
      useGradients: options.useGradients,
    };
    return maximizeAcquisition(landscape, batch, random);
  };
}
