import { type Ask, defineAlgorithm, type Search } from "../algorithm.js";
import {
  expectedImprovement,
  lowerConfidenceBound,
  probabilityOfImprovement,
} from "../gaussian-process/acquisition.js";
import { gaussianProcessProposer } from "../gaussian-process/proposer.js";
import { withScratch } from "../numerics/wasm/scratch.js";
import { fillBatch } from "../sampling/batch.js";
import { startThenModel } from "../sampling/start.js";
import { integer, oneOf, randomState, withDefault } from "../settings.js";
import type { Point } from "../space/space.js";

const acquisitions = {
  gp_hedge: expectedImprovement,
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
      8,
      integer("Space-filling suggestions before the model takes over.", { atLeast: 0 }),
    ),
    acq_func: oneOf(
      "Expected improvement (EI), probability of improvement (PI) or the lower confidence bound (LCB). " +
        "gp_hedge gives EI. EIps and PIps give EI and PI, without regard to running time.",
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
    const options = {
      acquisitionFor: acquisitions[settings.acq_func],
      useGradients: settings.acq_optimizer !== "sampling",
    };
    return {
      space,
      suggest(ask: Ask): Point[] {
        const propose = startThenModel(space, ask, settings.n_initial_points, () =>
          gaussianProcessProposer(space, ask.history, { ...options, count: ask.count }),
        );
        return withScratch(() => fillBatch(space, ask, propose));
      },
    };
  },
});
