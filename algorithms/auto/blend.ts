import type { Ask } from "../algorithm.js";
import { fitGoalModels } from "../gaussian-process/goal-models.js";
import { goalProposer } from "../gaussian-process/goal-proposer.js";
import { hedge } from "../gaussian-process/hedge.js";
import { fitModel, isRough, type Model } from "../gaussian-process/model.js";
import { gaussianProcessProposer } from "../gaussian-process/proposer.js";
import type { Goals } from "../goals/goals.js";
import { rankByGoals } from "../goals/ranking.js";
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
  return blend(process, share, () => tpeProposer(space, history, { ...TPE_DEFAULTS, count }));
}

/** The same blend, for constraints or several objectives. */
export function blendedGoalProposer(space: Space, ask: Ask, goals: Goals): Proposer {
  const { history, count } = ask;
  const ranking = rankByGoals(goals, ask);
  const models = fitGoalModels(space, history, goals, ranking);
  const share = Math.max(...models.objectives.map((model) => parzenShare(ask, model)));
  return blend(goalProposer(space, ask, models, true), share, () =>
    tpeProposer(space, history, { ...TPE_DEFAULTS, count, ranking }),
  );
}

function blend(process: Proposer, share: number, buildParzen: () => Proposer): Proposer {
  let parzen: Proposer | undefined;
  return (batch, random, number) => {
    if (random.uniform() >= share) return process(batch, random, number);
    parzen ??= buildParzen();
    return parzen(batch, random, number);
  };
}
