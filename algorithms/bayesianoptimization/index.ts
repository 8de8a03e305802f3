import { defineAlgorithm, type Search } from "../algorithm.js";
import {
  expectedImprovement,
  lowerConfidenceBound,
  probabilityOfImprovement,
} from "../gaussian-process/acquisition.js";
import { hedge } from "../gaussian-process/hedge.js";
import { fitModel } from "../gaussian-process/model.js";
import { gaussianProcessProposer } from "../gaussian-process/proposer.js";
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
    random_state: randomState,
  },
  plan({ space, settings, warn }): Search {
    if (settings.base_estimator !== "GP") {
      warn(
        `algorithmSettings.base_estimator: a Gaussian process is used in place of ${settings.base_estimator}`,
      );
    }
    return modelSearch(space, settings.n_initial_points, ({ history, count }) => {
      const model = fitModel(space, history);
      return gaussianProcessProposer(space, history, {
        model,
        count,
        acquisitionFor:
          settings.acq_func === "gp_hedge" ? hedge(space, model) : acquisitions[settings.acq_func],
        useGradients: settings.acq_optimizer !== "sampling",
      });
    });
  },
});
