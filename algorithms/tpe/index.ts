import { defineAlgorithm, type Problem, type Search } from "../algorithm.js";
import { type GoalSettings, goalSettings, goalsOf } from "../goals/goals.js";
import { rankByGoals } from "../goals/ranking.js";
import { modelSearch, START_COUNT } from "../sampling/start.js";
import { integer, randomState, real, withDefault } from "../settings.js";
import { TPE_DEFAULTS, type TpeOptions, tpeProposer } from "./proposer.js";

const sharedSettings = {
  n_startup_trials: withDefault(
    START_COUNT,
    integer("Space-filling suggestions before the model takes over.", { atLeast: 0 }),
  ),
  n_ei_candidates: withDefault(
    TPE_DEFAULTS.candidates,
    integer("Candidates drawn for each suggestion. 0 counts as 1, and very large calls draw fewer.", {
      atLeast: 0,
    }),
  ),
  ...goalSettings,
  random_state: randomState,
};

function tpeSearch(
  problem: Problem<GoalSettings>,
  startCount: number,
  options: Omit<TpeOptions, "count">,
): Search {
  const { space } = problem;
  const goals = goalsOf(problem);
  const search = modelSearch(space, startCount, (ask) =>
    tpeProposer(space, ask.history, {
      ...options,
      count: ask.count,
      ranking: goals && rankByGoals(goals, ask),
    }),
  );
  return { ...search, metrics: goals?.metrics };
}

export const tpe = defineAlgorithm({
  name: "tpe",
  summary: "The tree-structured Parzen estimator. It takes the settings of both of Katib's TPE services.",
  settings: {
    gamma: withDefault(
      TPE_DEFAULTS.gamma,
      real("Scales the number of trials that count as good, which grows as gamma·√trials.", {
        above: 0,
        below: 1,
      }),
    ),
    prior_weight: withDefault(
      TPE_DEFAULTS.priorWeight,
      real("Weight of the parameters' own distributions, in trials. More explores more.", { above: 0 }),
    ),
    n_EI_candidates: integer("Hyperopt's spelling of n_ei_candidates. It wins if both are given.", {
      atLeast: 1,
    }),
    ...sharedSettings,
  },
  plan(problem): Search {
    const { settings } = problem;
    return tpeSearch(problem, settings.n_startup_trials, {
      gamma: settings.gamma,
      priorWeight: settings.prior_weight,
      candidates: settings.n_EI_candidates ?? settings.n_ei_candidates,
    });
  },
});

export const multivariateTpe = defineAlgorithm({
  name: "multivariate-tpe",
  summary: "The tree-structured Parzen estimator, with one joint density over all parameters.",
  settings: sharedSettings,
  plan: (problem) =>
    tpeSearch(problem, problem.settings.n_startup_trials, {
      ...TPE_DEFAULTS,
      candidates: problem.settings.n_ei_candidates,
    }),
});
