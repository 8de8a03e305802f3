import type { Ask, Search } from "../algorithm.js";
import { withScratch } from "../numerics/wasm/scratch.js";
import type { Space } from "../space/space.js";
import { fillBatch, type Proposer } from "./batch.js";
import { latinHypercube, nearCentre } from "./design.js";

export const START_COUNT = 5;

/**
 * A space-filling start for the first `startCount` suggestions, and for as long as fewer than two trials
 * have a result. After that the model proposes. It is built once per call, and only if it is needed.
 */
export function startThenModel(
  space: Space,
  ask: Ask,
  startCount: number,
  buildModel: () => Proposer,
): Proposer {
  const design = latinHypercube(space, ask.seed, startCount);
  let model: Proposer | undefined;
  return (batch, random, number) => {
    if (number === 0) return nearCentre(space, random);
    if (number < startCount || ask.history.finished.length < 2) return design(batch, random, number);
    model ??= buildModel();
    return model(batch, random, number);
  };
}

/** The whole search of an algorithm that starts with a design and goes on with a model. */
export function modelSearch(space: Space, startCount: number, buildModel: (ask: Ask) => Proposer): Search {
  return {
    space,
    suggest: (ask) =>
      withScratch(() =>
        fillBatch(
          space,
          ask,
          startThenModel(space, ask, startCount, () => buildModel(ask)),
        ),
      ),
  };
}
