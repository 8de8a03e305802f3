import type { Algorithm } from "./algorithm.js";
import { type NamedText, parseSettings, type SettingsOf, settingError, text } from "./settings.js";

const LEARNERS = ["tpe", "multivariate-tpe", "bayesianoptimization", "auto"];
const HALVERS = ["hyperband", "bohb"];
const SAMPLERS = [...LEARNERS, ...HALVERS, "random", "grid", "sobol", "cmaes"];

/**
 * Settings that mean the same everywhere, and the algorithms that honour each. The others refuse it, even
 * where they skip unknown names. Names stand in for algorithms, since a service's bundle holds only its own.
 */
export const honouredBy: Readonly<Record<string, readonly string[]>> = {
  starting_points: SAMPLERS,
  earlier_results: [...LEARNERS, ...HALVERS],
  conditions: [...SAMPLERS, "pbt"],
  forbidden: [...SAMPLERS, "pbt"],
  constraints: LEARNERS,
  objectives: LEARNERS,
};

/** Those that work around an algorithm, which need not know of them. */
export const featureSettings = {
  starting_points: text('Configurations to try first, as JSON: [{"lr": 0.01}].'),
  earlier_results: text('Results to learn from, as JSON: [{"parameters": {"lr": 0.01}, "value": 0.9}].'),
  conditions: text("Parameters that matter only sometimes: momentum if optimizer == sgd."),
  forbidden: text("Combinations never to suggest: batch_size > 64 and layers > 8."),
};

export function readSettings(
  algorithm: Algorithm,
  given: readonly NamedText[],
  warn: (message: string) => void,
): SettingsOf<Algorithm["settings"]> & SettingsOf<typeof featureSettings> {
  for (const [name, able] of Object.entries(honouredBy)) {
    if (able.includes(algorithm.name) || !given.some((setting) => setting.name.trim() === name)) continue;
    throw settingError(name, `${algorithm.name} cannot honour this setting; ${able.join(", ")} can`);
  }
  return parseSettings(
    { ...algorithm, settings: { ...algorithm.settings, ...featureSettings } },
    given,
    warn,
  );
}
