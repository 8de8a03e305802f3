// Population based training (Jaderberg et al. 2017, arXiv:1711.09846). One trial is one interval of one member.
import { defineAlgorithm, type Problem } from "../algorithm.js";
import type { Brood, LineageAsk, Offspring } from "../lineage.js";
import { Batch, fillBatch } from "../sampling/batch.js";
import { Random } from "../sampling/random.js";
import type { SettingsOf } from "../settings.js";
import type { Point } from "../space/space.js";
import { type Stint, takeCensus, writeUnsettled } from "./census.js";
import { chooseParent } from "./exploit.js";
import { explore } from "./explore.js";
import { type Place, TrialNames } from "./names.js";
import { Population } from "./population.js";
import { pbtSettings } from "./settings.js";

type PbtProblem = Problem<SettingsOf<typeof pbtSettings>>;

/** Tries for a change that is not forbidden. */
const EXPLORATIONS = 32;

function breed({ space, settings, parallelTrials }: PbtProblem, size: number, ask: LineageAsk): Brood {
  const { table } = ask.history;
  const names = new TrialNames(ask.experiment, ask.seed);
  const census = takeCensus(ask, names, parallelTrials);
  const population = new Population(census, table.losses);
  const idle = population.idleMembers(size);
  const batch = new Batch(space, ask.history);
  const pointAfter = (parent: Stint | undefined, last: Stint | undefined, random: Random): Point => {
    if (parent === undefined) return batch.draw(random);
    const inherited = table.point(parent.row).slice();
    for (let attempt = 0; parent !== last && attempt < EXPLORATIONS; attempt++) {
      const point = space.settle(explore(space, inherited.slice(), settings.resample_probability, random));
      if (space.allows(point)) return point;
    }
    return inherited;
  };

  // Katib's total falls when it deletes trials, but their folders stay, so no number is used twice.
  const first = Math.max(ask.issued, (census.at(-1)?.number ?? -1) + 1);
  const places: Place[] = [];
  const trials: Offspring[] = [];
  for (let number = first; number < first + ask.count; number++) {
    const random = new Random(ask.seed, number);
    const { member, last } = idle.next().value;
    const parent = chooseParent(population, last, settings.truncation_threshold, random);
    const point = pointAfter(parent, last, random);
    const generation = parent === undefined ? 0 : parent.generation + 1;
    const place = { member, generation, number, parent: parent?.number };
    batch.add(point);
    places.push(place);
    trials.push({ point, generation, name: names.write(place), parent: parent && names.write(parent) });
  }
  return { trials, unsettled: writeUnsettled(census, places) };
}

export const pbt = defineAlgorithm({
  name: "pbt",
  summary: "Population based training: weak models go on from the checkpoints and parameters of strong ones.",
  settings: pbtSettings,
  skipsUnknownSettings: true,
  plan(problem) {
    const { space, settings, parallelTrials, maxTrials, warn } = problem;
    const size = Math.max(settings.n_population, parallelTrials);
    if (size > settings.n_population)
      warn(`The population has ${size} members, not ${settings.n_population}, to fill parallelTrialCount`);
    if (maxTrials <= size)
      warn(`maxTrialCount is ${maxTrials}, so the population of ${size} will not get past generation 0`);
    return {
      space,
      // Without names no trial can have a parent, so every point is a new start.
      suggest: (ask) => fillBatch(space, ask, (batch, random) => batch.draw(random)),
      lineage: { trialDirectory: settings.suggestion_trial_dir, breed: (ask) => breed(problem, size, ask) },
    };
  },
});
