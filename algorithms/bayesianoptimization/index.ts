import { defineAlgorithm, type Search } from "../algorithm.js";
import {
  expectedImprovement,
  lowerConfidenceBound,
  probabilityOfImprovement,
} from "../gaussian-process/acquisition.js";
import { fitGoalModels } from "../gaussian-process/goal-models.js";
import { goalProposer } from "../gaussian-process/goal-proposer.js";
import { hedge } from "../gaussian-process/hedge.js";
import { fitModel } from "../gaussian-process/model.js";
import { gaussianProcessProposer } from "../gaussian-process/proposer.js";
import { goalSettings, goalsOf } from "../goals/goals.js";
import { rankByGoals } from "../goals/ranking.js";
import { modelSearch, START_COUNT } from "../sampling/start.js";
import { integer, oneOf, randomState, withDefault } from "../settings.js";

const acquisitions = {
  EI: expectedImprovement,
  EIps: expectedImprovement,
  PI: probabilityOfImprovement,
  PIps: probabilityOfImprovement,
  LCB: lowerConfidenceBound,
};

export const bayesianOptimization = defineAlgorithm({
  name: "bayesianoptimization",
  summary: "A Gaussian process over all parameter types, with fitted length scales and noise.",
  settings: {
    n_initial_points: withDefault(
      START_COUNT,
      integer("Space-filling suggestions before the model takes over.", { atLeast: 0 }),
    ),
    acq_func: oneOf(
      "Expected improvement (EI), probability of improvement (PI) or the lower confidence bound (LCB). " +
        "gp_hedge gives EI, in turns with LCB on a grid or a noisy objective. EIps and PIps give EI and PI, without regard to running time.",
      ["gp_hedge", "EI", "PI", "LCB", "EIps", "PIps"],
    ),
    acq_optimizer: oneOf(
      "With sampling, the next point is found by random moves alone. With auto or lbfgs, gradients refine it.",
      ["auto", "sampling", "lbfgs"],
    ),
    base_estimator: oneOf(
      "The model is always a Gaussian process. The three tree models are accepted with a warning in the log.",
      ["GP", "RF", "ET", "GBRT"],
    ),
    ...goalSettings,
    random_state: randomState,
  },
  plan(problem): Search {
    const { space, settings, warn } = problem;
    if (settings.base_estimator !== "GP") {
      warn(
        `algorithmSettings.base_estimator: a Gaussian process is used in place of ${settings.base_estimator}`,
      );
    }
    const useGradients = settings.acq_optimizer !== "sampling";
    const goals = goalsOf(problem);
    if (goals !== undefined) {
      if (settings.acq_func !== "gp_hedge" && acquisitions[settings.acq_func] !== expectedImprovement) {
        warn(
          `algorithmSettings.acq_func: with constraints or objectives, EI is used in place of ${settings.acq_func}`,
        );
      }
      const search = modelSearch(space, settings.n_initial_points, (ask) => {
        const models = fitGoalModels(space, ask.history, goals, rankByGoals(goals, ask));
        return goalProposer(space, ask, models, useGradients);
      });
      return { ...search, metrics: goals.metrics };
    }
    return modelSearch(space, settings.n_initial_points, ({ history, count }) => {
      const model = fitModel(space, history);
      return gaussianProcessProposer(space, history, {
        model,
        count,
        acquisitionFor:
          settings.acq_func === "gp_hedge" ? hedge(space, model) : acquisitions[settings.acq_func],
        useGradients,
      });
    });
  },
});
