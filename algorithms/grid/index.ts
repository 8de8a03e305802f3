import { type Ask, defineAlgorithm, type Search } from "../algorithm.js";
import { InputError } from "../input-error.js";
import { Batch } from "../sampling/batch.js";
import { Random } from "../sampling/random.js";
import { tourOf } from "../sampling/tour.js";
import { randomState } from "../settings.js";
import { parameterError } from "../space/parameter.js";
import type { Point, Space } from "../space/space.js";

const MOST_WORK = 2 ** 20;

function walk(space: Space, { history, count, issued, seed }: Ask): Point[] {
  const pointAt = tourOf(space, seed);
  const batch = new Batch(space, history);
  // Starting from the number issued, not from the first gap, passes over trials that Katib hides.
  for (let stop = issued; batch.points.length < count; stop++) {
    const point = pointAt(stop);
    // Rules can leave long stretches of the tour with nothing allowed.
    const isStuck =
      space.witnesses.length > 0 && (batch.exhausted || (stop - issued) * space.dimensions > MOST_WORK);
    if (isStuck) batch.add(batch.draw(new Random(seed, issued + batch.points.length)));
    else if (!batch.isTried(point) || batch.exhausted) batch.add(point);
  }
  return batch.points;
}

export const grid = defineAlgorithm({
  name: "grid",
  summary:
    "Every combination of values once, in a shuffled order, so that a grid cut short is still a fair sample.",
  ignoresDistributions: true,
  settings: { random_state: { ...randomState, default: "0", help: "Seed of the order." } },
  plan({ space, maxTrials }): Search {
    const continuous = space.parameters.find(({ levels }) => levels === Infinity);
    if (continuous) {
      throw parameterError(
        continuous,
        "feasibleSpace.step",
        "a double parameter needs a step to form a grid, got none",
      );
    }
    return {
      space,
      checkStart(): void {
        if (maxTrials === Infinity || maxTrials <= space.size) return;
        throw new InputError(
          "maxTrialCount",
          `must be at most the ${space.size} points of the grid, got ${maxTrials}`,
        );
      },
      suggest: (ask) => walk(space, ask),
    };
  },
});
