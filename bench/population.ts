// What the harness adds to an experiment for pbt. Its tasks have no checkpoints, so each trial is a whole training.
import { pbt } from "../algorithms/pbt/index.js";
import { TrialNames } from "../algorithms/pbt/names.js";
import type { NamedText } from "../algorithms/settings.js";

const MEMBERS = 10;

/** The settings that pbt requires. Other algorithms get none. */
export function populationSettings(algorithm: string): NamedText[] {
  if (algorithm !== pbt.name) return [];
  return [
    { name: "suggestion_trial_dir", value: "/checkpoints" },
    { name: "n_population", value: String(MEMBERS) },
    { name: "truncation_threshold", value: "0.2" },
  ];
}

/** A name for trial `number` of a made-up history, without which pbt would pass it over. */
export function populationName(experiment: string, seed: string, number: number): string {
  return new TrialNames(experiment, seed).write({
    member: number % MEMBERS,
    generation: Math.floor(number / MEMBERS),
    number,
    parent: number < MEMBERS ? undefined : number - MEMBERS,
  });
}
