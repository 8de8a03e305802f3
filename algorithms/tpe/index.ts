import { type Ask, defineAlgorithm, type Search } from "../algorithm.js";
import { withScratch } from "../numerics/wasm/scratch.js";
import { fillBatch } from "../sampling/batch.js";
import { startThenModel } from "../sampling/start.js";
import { integer, randomState, real, withDefault } from "../settings.js";
import type { Point, Space } from "../space/space.js";
import { type TpeOptions, tpeProposer } from "./proposer.js";

const GAMMA = 0.25;
const PRIOR_WEIGHT = 1;

const sharedSettings = {
  n_startup_trials: withDefault(
    8,
    integer("Space-filling suggestions before the model takes over.", { atLeast: 0 }),
  ),
  n_ei_candidates: withDefault(
    24,
    integer("Candidates drawn for each suggestion. 0 counts as 1, and very large calls draw fewer.", {
      atLeast: 0,
    }),
  ),
  random_state: randomState,
};

function tpeSearch(space: Space, startCount: number, options: Omit<TpeOptions, "count">): Search {
  return {
    space,
    suggest(ask: Ask): Point[] {
      const propose = startThenModel(space, ask, startCount, () =>
        tpeProposer(space, ask.history, { ...options, count: ask.count }),
      );
      return withScratch(() => fillBatch(space, ask, propose));
    },
  };
}

export const tpe = defineAlgorithm({
  name: "tpe",
  summary: "The tree-structured Parzen estimator. It takes the settings of both of Katib's TPE services.",
  settings: {
    gamma: withDefault(
      GAMMA,
      real("Scales the number of trials that count as good, which grows as gamma·√trials.", {
        above: 0,
        below: 1,
      }),
    ),
    prior_weight: withDefault(
      PRIOR_WEIGHT,
      real("Weight of the parameters' own distributions, in trials. More explores more.", { above: 0 }),
    ),
    n_EI_candidates: integer("Hyperopt's spelling of n_ei_candidates. It wins if both are given.", {
      atLeast: 1,
    }),
    ...sharedSettings,
  },
  plan: ({ space, settings }) =>
    tpeSearch(space, settings.n_startup_trials, {
      gamma: settings.gamma,
      priorWeight: settings.prior_weight,
      candidates: settings.n_EI_candidates ?? settings.n_ei_candidates,
    }),
});

export const multivariateTpe = defineAlgorithm({
  name: "multivariate-tpe",
  summary: "The tree-structured Parzen estimator, with one joint density over all parameters.",
  settings: sharedSettings,
  plan: ({ space, settings }) =>
    tpeSearch(space, settings.n_startup_trials, {
      gamma: GAMMA,
      priorWeight: PRIOR_WEIGHT,
      candidates: settings.n_ei_candidates,
    }),
});
