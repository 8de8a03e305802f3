import type { Random } from "../sampling/random.js";
import type { Space } from "../space/space.js";
import { type Acquisition, expectedImprovement, lowerConfidenceBound } from "./acquisition.js";
import { isRough, type Model } from "./model.js";

const BOUND_SHARE = 0.65;

/**
 * Expected improvement lingers near the best point, which pays only where fine steps are possible and their
 * effect can be seen. On a grid or a rough objective, the confidence bound takes turns with it.
 */
export function hedge(space: Space, model: Model): (best: number, random: Random) => Acquisition {
  const share = isRough(model) || space.size < Infinity ? BOUND_SHARE : 0;
  return (best, random) => (random.uniform() < share ? lowerConfidenceBound() : expectedImprovement(best));
}
