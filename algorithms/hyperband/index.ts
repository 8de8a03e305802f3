import { defineAlgorithm } from "../algorithm.js";
import { halvingSearch } from "./schedule.js";
import { budgetSettings } from "./settings.js";

export const hyperband = defineAlgorithm({
  name: "hyperband",
  summary:
    "Asynchronous successive halving: many points on a small budget, and the best again on larger ones.",
  settings: budgetSettings,
  skipsUnknownSettings: true,
  stockState: ["s_max", "b_l", "r", "n", "current_s", "current_i", "evaluating_trials"],
  plan: (problem) => halvingSearch(problem, () => (batch, random) => batch.draw(random)),
});
