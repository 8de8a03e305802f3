import { randomState, real, required, text, withDefault } from "../settings.js";
import { DEFAULT_ETA } from "./schedule.js";

export const budgetSettings = {
  resource_name: required(text("The parameter that carries a trial's budget, such as its number of epochs.")),
  r_l: required(real("The largest budget.", { above: 0 })),
  eta: withDefault(
    DEFAULT_ETA,
    real(
      "Each rung has eta times the budget of the one below, whose best 1/eta it takes. Above 1; 0 or less means 3.",
      {},
    ),
  ),
  random_state: randomState,
};
