import { defineAlgorithm } from "../algorithm.js";
import { halvingSearch } from "../hyperband/schedule.js";
import { budgetSettings } from "../hyperband/settings.js";
import { modelledNewcomers } from "./newcomers.js";

export const bohb = defineAlgorithm({
  name: "bohb",
  summary: "Hyperband whose new points come from a Parzen estimator that learns from every rung.",
  settings: budgetSettings,
  plan: (problem) => halvingSearch(problem, modelledNewcomers),
});
