import { type Ask, defineAlgorithm } from "../algorithm.js";
import { readNumber } from "../number-text.js";
import { fillBatch, type Proposer } from "../sampling/batch.js";
import { oneOf, randomState, real } from "../settings.js";
import type { Space } from "../space/space.js";
import { type Frontier, Replay } from "./replay.js";
import type { Options } from "./restarts.js";
import { Strategy } from "./strategy.js";

const DEFAULT_SIGMA = 1 / 6;
const LEAST_SIGMA = 1e-6;
const ATTEMPTS = 32;

/** Katib's default service takes sigma in the parameters' units, and measures it against the narrowest range. */
function sigmaShare(space: Space, sigma: number | undefined): number {
  if (!sigma) return DEFAULT_SIGMA;
  const widths = space.parameters
    .filter(({ spec, levels }) => levels > 1 && (spec.type === "int" || spec.type === "double"))
    .map(({ spec }) => readNumber(spec.max) - readNumber(spec.min));
  return Math.max(sigma / (widths.length > 0 ? Math.min(...widths) : 1), LEAST_SIGMA);
}

function proposer(strategy: Strategy, options: Options, ask: Ask): Proposer {
  let frontier: Frontier | undefined;
  let offered = 0;
  return (batch, random) => {
    frontier ??= new Replay(strategy, options, ask, batch).run();
    const { state, waiting, stream } = frontier;
    while (offered < waiting.length) {
      const point = waiting[offered++];
      if (!batch.isTried(point)) return point;
    }
    for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
      // Where the likely points are few and taken, each attempt reaches further.
      const sigma = state.gaussian.sigma * (stream ? 1 : 1 + attempt / 8);
      const { point } = strategy.draw({ ...state, gaussian: { ...state.gaussian, sigma } }, stream ?? random);
      if (!batch.isTried(point)) return point;
    }
    return undefined;
  };
}

export const cmaes = defineAlgorithm({
  name: "cmaes",
  summary: "The covariance matrix adaptation evolution strategy, for searches of hundreds of trials or more.",
  settings: {
    sigma: real(
      "First step size, in the units of the narrowest int or double range. Other parameters take the same share of theirs. Without it, or at 0, a sixth.",
      { atLeast: 0 },
    ),
    restart_strategy: oneOf(
      "What follows convergence: ipop doubles the population, and bipop alternates large and small ones.",
      ["none", "ipop", "bipop"],
    ),
    random_state: randomState,
  },
  plan({ space, settings }) {
    const strategy = new Strategy(space);
    const options = { sigma: sigmaShare(space, settings.sigma), restartStrategy: settings.restart_strategy };
    return { space, suggest: (ask) => fillBatch(space, ask, proposer(strategy, options, ask)) };
  },
});
