import { defineAlgorithm } from "../algorithm.js";
import { fillBatch } from "../sampling/batch.js";
import { Random } from "../sampling/random.js";
import { randomState } from "../settings.js";
import { coordinate, scrambled, sobolAxes } from "./sequence.js";

export const sobol = defineAlgorithm({
  name: "sobol",
  summary: "A scrambled Sobol sequence, which covers the space more evenly than independent draws.",
  settings: { random_state: randomState },
  skipsUnknownSettings: true,
  plan({ space }) {
    const plain = sobolAxes(space.dimensions);
    return {
      space,
      suggest(ask) {
        const random = new Random(ask.seed, "sobol");
        const axes = plain.map((axis) => scrambled(axis, random));
        return fillBatch(space, ask, (_batch, _random, number) =>
          space.pointAt(space.parameters.map(({ quantile }, i) => quantile(coordinate(axes[i], number)))),
        );
      },
    };
  },
});
