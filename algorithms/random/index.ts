import { defineAlgorithm } from "../algorithm.js";
import { fillBatch } from "../sampling/batch.js";
import { randomState } from "../settings.js";

export const random = defineAlgorithm({
  name: "random",
  summary: "Independent draws from each parameter's distribution, without repeats.",
  settings: { random_state: randomState },
  plan: ({ space }) => ({
    space,
    suggest: (ask) => fillBatch(space, ask, (batch, stream) => batch.draw(stream)),
  }),
});
