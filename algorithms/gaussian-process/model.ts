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
  readonly warp: Warp;
}

const FITTED_TRIALS = 112;
/** Worse than the mean, yet not so bad that the edge of a failing region bends the whole model. */
const FAILED_TARGET = 0.5;
/** The trials so far were chosen to be good, so an unseen region is expected to be a little worse. */
const PRIOR_MEAN = 0.2;

/** Few enough rows to bound a call's cost: the best for one half, and a fair sample for the rest. */
export function selectRows(space: Space, history: History, ranking: Pick<History, "best">): number[] {
  const limit = 2 * Math.round(clamp(15_000 / space.dimensions, FITTED_TRIALS / 2, 150));
  const rows = new Set(ranking.best(limit / 2));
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

/** A model of the loss. Needs a finished trial. */
export function fitModel(space: Space, history: History): Model {
  const { table } = history;
  const rows = selectRows(space, history, history);
  const positions = rows.map((row) => space.positionsOf(table.point(row)));
  return fitLosses(
    space,
    positions,
    Float64Array.from(rows, (row) => table.losses[row]),
  );
}

/** Fits under a middling warp, picks the likeliest warp, and fits again. A failed trial's loss is Infinity. */
export function fitLosses(space: Space, positions: readonly Float64Array[], losses: Float64Array): Model {
  const warps = warpsOf(losses);
  const isFitted = (_: unknown, i: number): boolean => (i * FITTED_TRIALS) % losses.length < FITTED_TRIALS;
  const fitUnder = (warp: Warp, start?: Hyperparameters): Model => {
    const targets = targetsOf(warp);
    const fitted = { positions: positions.filter(isFitted), targets: targets.filter(isFitted) };
    return {
      observations: { positions, targets },
      hyperparameters: fitHyperparameters(space, fitted, start),
      warp,
    };
  };
  const first = fitUnder(warps[0]);
  return fitUnder(warps[likeliest(warps, first)], first.hyperparameters);
}

/** In standard deviations. No target of so few trials lies farther out. */
const FARTHEST_BOUND = 20;

/** A bound on the loss, on the scale of the model's predictions. */
export function boundIn({ warp }: Model, bound: number): number {
  return clamp(warp.targetOf(bound), -FARTHEST_BOUND, FARTHEST_BOUND) - PRIOR_MEAN;
}

/** Whether the fit puts over 2% of the results' variance down to noise. */
export function isRough({ hyperparameters }: Model): boolean {
  return hyperparameters.noise > 0.02;
}
