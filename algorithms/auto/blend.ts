import type { Ask } from "../algorithm.js";
import { expectedImprovement, lowerConfidenceBound } from "../gaussian-process/acquisition.js";
import { fitModel, type Model } from "../gaussian-process/model.js";
import { gaussianProcessProposer } from "../gaussian-process/proposer.js";
import type { Proposer } from "../sampling/batch.js";
import type { Space } from "../space/space.js";
import { TPE_DEFAULTS, tpeProposer } from "../tpe/proposer.js";

/** The fitted noise, as a share of the results' variance, above which an objective counts as rough. */
const ROUGH_NOISE = 0.02;

/** The chances that a suggestion leaves expected improvement for another method. */
function sharesFor(space: Space, { history }: Ask, model: Model): { parzen: number; bound: number } {
  const rough = model.hyperparameters.noise > ROUGH_NOISE;
  // The Parzen estimator needs only the order of the results, and sees trials that the process has no room for.
  const outgrown = history.finished.length > model.observations.targets.length;
  // Expected improvement lingers near the best point, which pays only where fine steps are possible and seen.
  return { parzen: outgrown ? 0.3 : rough ? 0.15 : 0, bound: rough || space.size < Infinity ? 0.5 : 0 };
}

/** Needs a finished trial, and scratch memory for as long as it is used. */
export function blendedProposer(space: Space, ask: Ask): Proposer {
  const { history, count } = ask;
  const model = fitModel(space, history);
  const shares = sharesFor(space, ask, model);
  const process = gaussianProcessProposer(space, history, {
    model,
    count,
    useGradients: true,
    acquisitionFor: (best, random) =>
      random.uniform() < shares.bound ? lowerConfidenceBound() : expectedImprovement(best),
  });
  let parzen: Proposer | undefined;
  return (batch, random, number) => {
    if (random.uniform() >= shares.parzen) return process(batch, random, number);
    parzen ??= tpeProposer(space, history, { ...TPE_DEFAULTS, count });
    return parzen(batch, random, number);
  };
}
