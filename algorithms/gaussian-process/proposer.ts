import type { History } from "../history/history.js";
import type { Proposer } from "../sampling/batch.js";
import type { Random } from "../sampling/random.js";
import { survivalModel } from "../sampling/survival.js";
import type { Space } from "../space/space.js";
import type { Acquisition } from "./acquisition.js";
import { maximizeAcquisition } from "./maximize.js";
import type { Model } from "./model.js";
import { Posterior } from "./posterior.js";
import { surfaceOf } from "./surface.js";

export interface GaussianProcessOptions {
  readonly model: Model;
  readonly acquisitionFor: (best: number, random: Random) => Acquisition;
  readonly useGradients: boolean;
  /** How many points the call will ask for. */
  readonly count: number;
}

const MOST_PENDING = 128;
const LEADERS = 5;
export const PESSIMISM = 0.4;
/** Multiplications per candidate, times points, up to which every point of a call gets the full search. */
const CALL_BUDGET = 4e6;

/** Needs a finished trial, and scratch memory for as long as it is used. */
export function gaussianProcessProposer(
  space: Space,
  history: History,
  options: GaussianProcessOptions,
): Proposer {
  const { dimensions } = space;
  const { observations, hyperparameters } = options.model;
  const pending = Math.min(history.running.length + options.count - 1, MOST_PENDING);
  const posterior = new Posterior(observations, hyperparameters, pending);
  const leaders = observations.positions.slice(0, Math.min(LEADERS, history.finished.length));
  let best = Math.min(...leaders.map((position) => posterior.predict(position).mean));

  // A point that is still running is believed to give a little worse than its predicted value
  // (Ginsbourger et al. 2010). No doubt remains there, so the next point of a batch goes elsewhere.
  const believe = (point: Float64Array): void =>
    posterior.observe(space.positionsOf(point), ({ mean, stdDev }) => {
      const target = mean + PESSIMISM * stdDev;
      best = Math.min(best, target);
      return target;
    });
  for (const row of history.running.slice(0, MOST_PENDING / 2)) believe(history.table.point(row));

  const { capacity } = posterior;
  const effort = Math.min(1, CALL_BUDGET / (options.count * capacity * (4 * dimensions + capacity / 2)));
  const survival = survivalModel(space, history);
  let believed = 0;
  return (batch, random) => {
    while (believed < batch.points.length) believe(batch.points[believed++]);
    // Once the model has no room for more of the batch, a light search keeps the points apart by chance.
    const crowded = believed + Math.min(history.running.length, MOST_PENDING / 2) > pending;
    const landscape = {
      space,
      leaders,
      survival,
      surface: surfaceOf(posterior, options.acquisitionFor(best, random)),
      effort: crowded ? Math.min(effort, 0.05) : effort,
      useGradients: options.useGradients,
    };
    return maximizeAcquisition(landscape, batch, random);
  };
}
