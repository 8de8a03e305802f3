import type { Ask } from "../algorithm.js";
import type { Space } from "../space/space.js";
import type { Proposer } from "./batch.js";
import { latinHypercube } from "./design.js";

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
    if (number < startCount || ask.history.finished.length < 2) return design(batch, random, number);
    model ??= buildModel();
    return model(batch, random, number);
  };
}
