import type { Newcomers } from "../hyperband/schedule.js";
import { standingsOf } from "../hyperband/standings.js";
import type { Proposer } from "../sampling/batch.js";
import { startThenModel } from "../sampling/start.js";
import { TPE_DEFAULTS, tpeProposer } from "../tpe/proposer.js";

const START = 10;
/** Small budgets can mislead the model, so some points ignore it (Falkner et al. 2018). */
const RANDOM_SHARE = 0.15;

/** New configurations from a Parzen estimator over the standings of all rungs. */
export const modelledNewcomers: Newcomers = (configurations, rungs, ask) => {
  let propose: Proposer | undefined;
  const build = (): Proposer => {
    const history = standingsOf(rungs.byRung);
    return startThenModel(configurations, { ...ask, history }, START, () =>
      tpeProposer(configurations, history, { ...TPE_DEFAULTS, gamma: 0.33, count: ask.count }),
    );
  };
  return (batch, random, number) => {
    if (number >= START && random.uniform() < RANDOM_SHARE) return batch.draw(random);
    propose ??= build();
    return propose(batch, random, number);
  };
};
