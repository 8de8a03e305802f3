import { readNumber } from "../number-text.js";
import { integer, randomState, required, type Setting, text, withDefault } from "../settings.js";

export const LEAST_POPULATION = 5;

function share(help: string): Setting<number | undefined> {
  return {
    help,
    required: false,
    default: undefined,
    rule: "a number from 0 to 1",
    parse(given: string): number | undefined {
      const value = readNumber(given);
      return value >= 0 && value <= 1 ? value : undefined;
    },
  };
}

export const pbtSettings = {
  suggestion_trial_dir: required(text("Where Katib mounts a trial's checkpoint folder in its container.")),
  n_population: required(
    integer("Models trained side by side. A larger parallelTrialCount raises it.", {
      atLeast: LEAST_POPULATION,
    }),
  ),
  truncation_threshold: required(
    share("Share of the population counted as weak, and also as strong. The weak copy the strong."),
  ),
  resample_probability: withDefault(
    0.25,
    share("Chance that a copied parameter is drawn anew, and not just nudged."),
  ),
  random_state: randomState,
};
