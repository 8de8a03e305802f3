import { defineAlgorithm, type Search } from "../algorithm.js";
import { modelledNewcomers } from "../bohb/newcomers.js";
import { goalSettings, goalsOf } from "../goals/goals.js";
import { halvingSearch, resourceIndexOf } from "../hyperband/schedule.js";
import { budgetSettings } from "../hyperband/settings.js";
import { quote } from "../input-error.js";
import { readNumber } from "../number-text.js";
import { clamp } from "../numerics/basics.js";
import { modelSearch } from "../sampling/start.js";
import { randomState, real, settingError, text } from "../settings.js";
import type { Parameter } from "../space/parameter.js";
import { blendedGoalProposer, blendedProposer } from "./blend.js";

function largestValueOf(resource: Parameter): number {
  const largest = resource.ordered ? readNumber(resource.write(resource.codeAt(1))) : Number.NaN;
  if (largest > 0) return largest;
  throw settingError("r_l", `is required, since ${quote(resource.name)} has no largest value above 0`);
}

export const auto = defineAlgorithm({
  name: "auto",
  summary: "The recommended one. It picks and blends methods from the space, the budget and the history.",
  settings: {
    resource_name: text(
      "The parameter that carries a trial's budget. With it, poor points end on a small budget.",
    ),
    r_l: real("The largest budget, if it is not that parameter's largest value.", { above: 0 }),
    eta: budgetSettings.eta,
    ...goalSettings,
    random_state: randomState,
  },
  plan(problem): Search {
    const { space, settings, maxTrials } = problem;
    const { resource_name, eta } = settings;
    const goals = goalsOf(problem);
    if (resource_name !== undefined) {
      if (goals !== undefined) {
        throw settingError(
          goals.constraints.length > 0 ? "constraints" : "objectives",
          `cannot be combined with resource_name, got ${quote(resource_name)}; a metric on a small budget does not tell its value on the full one`,
        );
      }
      const r_l = settings.r_l ?? largestValueOf(space.parameters[resourceIndexOf(space, resource_name)]);
      return halvingSearch({ ...problem, settings: { resource_name, r_l, eta } }, modelledNewcomers);
    }
    if (settings.r_l !== undefined)
      throw settingError("resource_name", "is required when r_l is given, got none");
    const search = modelSearch(space, Math.round(clamp(maxTrials / 12, 3, 10)), (ask) =>
      goals ? blendedGoalProposer(space, ask, goals) : blendedProposer(space, ask),
    );
    return { ...search, metrics: goals?.metrics };
  },
});
