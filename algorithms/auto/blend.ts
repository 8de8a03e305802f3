import type { Ask } from "../algorithm.js";
import { hedge } from "../gaussian-process/hedge.js";
import { fitModel, isRough, type Model } from "../gaussian-process/model.js";
import { gaussianProcessProposer } from "../gaussian-process/proposer.js";
import type { Proposer } from "../sampling/batch.js";
import type { Space } from "../space/space.js";
import { TPE_DEFAULTS, tpeProposer } from "../tpe/proposer.js";

/** The Parzen estimator needs only the order of the results, and sees trials that the process has no room for. */
function parzenShare({ history }: Ask, model: Model): number {
  const outgrown = history.finished.length > model.observations.targets.length;
  return outgrown ? 0.3 : isRough(model) ? 0.15 : 0;
}

/** Needs a finished trial, and scratch memory for as long as it is used. */
export function blendedProposer(space: Space, ask: Ask): Proposer {
  const { history, count } = ask;
  const model = fitModel(space, history);
  const share = parzenShare(ask, model);
  const process = gaussianProcessProposer(space, history, {
    model,
    count,
    useGradients: true,
    acquisitionFor: hedge(space, model),
  });
  let parzen: Proposer | undefined;
  return (batch, random, number) => {
    if (random.uniform() >= share) return process(batch, random, number);
    parzen ??= tpeProposer(space, history, { ...TPE_DEFAULTS, count });
    return parzen(batch, random, number);
  };
}
