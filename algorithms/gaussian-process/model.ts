import type { History } from "../history/history.js";
import { TrialState } from "../history/table.js";
import { clamp } from "../numerics/basics.js";
import { withScratch } from "../numerics/wasm/scratch.js";
import type { Space } from "../space/space.js";
import { fitHyperparameters } from "./fit.js";
import type { Hyperparameters } from "./kernel.js";
import type { Observations } from "./likelihood.js";
import { Posterior } from "./posterior.js";
import { type Warp, warpsOf } from "./warp.js";

export interface Model {
  /** The best trials come first, in order. */
  readonly observations: Observations;
  readonly hyperparameters: Hyperparameters;
}

const FITTED_TRIALS = 112;
/** Worse than the mean, yet not so bad that the edge of a failing region bends the whole model. */
const FAILED_TARGET = 0.5;
/** The trials so far were chosen to be good, so an unseen region is expected to be a little worse. */
const PRIOR_MEAN = 0.2;

/** At most `limit` rows, which bounds a call's cost: the best half, and a fair sample of the rest. */
function selectRows(history: History, limit: number): number[] {
  const rows = new Set(history.best(limit / 2));
  for (let i = 0; i < history.rows.length && rows.size < limit; i++) {
    if (history.table.states[history.rows[i]] !== TrialState.running) rows.add(history.rows[i]);
  }
  return [...rows];
}

const targetsOf = ({ targets }: Warp): Float64Array =>
  targets.map((target) => (target < Infinity ? target : FAILED_TARGET) - PRIOR_MEAN);

/** The warp under which the losses are likeliest, with the overall variance fitted to each. */
function likeliest(warps: readonly Warp[], { observations, hyperparameters }: Model): number {
  return withScratch(() => {
    const posterior = new Posterior(observations, hyperparameters, 0);
    const costs = warps.map(
      (warp) => (posterior.size / 2) * Math.log(posterior.misfit(targetsOf(warp)) + 1e-9) - warp.logWeight,
    );
    return Math.max(costs.indexOf(Math.min(...costs)), 0);
  });
}

/** Fits under a middling warp, picks the likeliest warp, and fits again. Needs a finished trial. */
export function fitModel(space: Space, history: History): Model {
  const { table } = history;
  const rows = selectRows(history, 2 * Math.round(clamp(15_000 / space.dimensions, FITTED_TRIALS / 2, 150)));
  const positions = rows.map((row) => space.positionsOf(table.point(row)));
  const warps = warpsOf(Float64Array.from(rows, (row) => table.losses[row]));
  const isFitted = (_: unknown, i: number): boolean => (i * FITTED_TRIALS) % rows.length < FITTED_TRIALS;
  const fitUnder = (warp: Warp, start?: Hyperparameters): Model => {
    const targets = targetsOf(warp);
    const fitted = { positions: positions.filter(isFitted), targets: targets.filter(isFitted) };
    return {
      observations: { positions, targets },
      hyperparameters: fitHyperparameters(space, fitted, start),
    };
  };
  const first = fitUnder(warps[0]);
  return fitUnder(warps[likeliest(warps, first)], first.hyperparameters);
}

/** Whether the fit puts over 2% of the results' variance down to noise. */
export function isRough({ hyperparameters }: Model): boolean {
  return hyperparameters.noise > 0.02;
}
