// A population learns MNIST digits through a pbt service that keeps being restarted. The same starting
// points then get as many rounds with their settings fixed.   node dist/population/index.js [seed…]
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { doubleSpec } from "../../algorithms/space/specs.js";
import { launchService } from "../../services/client/launch.js";
import { Study, type StudySpec, type SuggestedTrial } from "../../services/client/study.js";
import { grpcTransport } from "../../services/client/transport.js";
import { type Result, trainOneRound } from "./model.js";

const MEMBERS = 8;
const ROUNDS = 36;
const TRIALS_BETWEEN_RESTARTS = 45;

function specFor(seed: string): StudySpec {
  const settings = {
    suggestion_trial_dir: "/checkpoints",
    n_population: MEMBERS,
    truncation_threshold: 0.25,
    random_state: seed,
  };
  return {
    name: "digits",
    algorithm: "pbt",
    settings: Object.entries(settings).map(([name, value]) => ({ name, value: String(value) })),
    objective: { direction: "maximize", metric: "accuracy" },
    maxTrials: MEMBERS * ROUNDS,
    parallelTrials: 3,
    parameters: [
      doubleSpec("learning_rate", 1e-4, 1, "logUniform"),
      doubleSpec("weight_decay", 1e-6, 0.1, "logUniform"),
    ],
  };
}

function bestOf(results: readonly Result[]): Result {
  return results.reduce((best, result) => (result.validation > (best.validation || 0) ? result : best));
}

async function trainPopulation(
  spec: StudySpec,
  volume: string,
): Promise<{ best: Result; trials: SuggestedTrial[] }> {
  const launch = (): ReturnType<typeof launchService> => launchService("pbt", ["--volume", volume]);
  let service = await launch();
  try {
    const study = new Study(spec, (method, request) => grpcTransport(service.address)(method, request));
    await study.validate();
    const trials = await study.ask(spec.parallelTrials);
    const results: Result[] = [];
    for (const trial of trials) {
      const result = trainOneRound(join(volume, spec.name, trial.name), trial.assignments);
      study.tell(trial, result.validation);
      if (results.push(result) % TRIALS_BETWEEN_RESTARTS === 0) {
        await service.stop();
        service = await launch();
      }
      if (trials.length < spec.maxTrials) trials.push(...(await study.ask(1)));
    }
    return { best: bestOf(results), trials };
  } finally {
    await service.stop();
  }
}

/** Each may stop at its best round, as a member of the population may. */
function trainFixed(starts: readonly SuggestedTrial[], scratch: string): Result {
  return bestOf(
    starts.flatMap(({ assignments }) => {
      const folder = mkdtempSync(join(scratch, "fixed-"));
      return Array.from({ length: ROUNDS }, () => trainOneRound(folder, assignments));
    }),
  );
}

const percent = (share: number): string => `${(100 * share).toFixed(2)}%`;
const describe = ({ test, validation, rounds }: Result): string =>
  `${percent(test())} (validation ${percent(validation)}, round ${rounds})`;

const seeds = process.argv.length > 2 ? process.argv.slice(2) : ["1"];
console.error(`Test accuracy of the best checkpoint, after ${MEMBERS * ROUNDS} rounds in all on each side.`);
const scores: { population: number; fixed: number }[] = [];
for (const seed of seeds) {
  const volume = mkdtempSync(join(tmpdir(), "dowser-population-"));
  try {
    const { best, trials } = await trainPopulation(specFor(seed), volume);
    const fixed = trainFixed(trials.slice(0, MEMBERS), volume);
    console.log(`seed ${seed}: population ${describe(best)}, fixed settings ${describe(fixed)}`);
    scores.push({ population: best.test(), fixed: fixed.test() });
  } finally {
    rmSync(volume, { recursive: true, force: true });
  }
}
const mean = (side: "population" | "fixed"): string =>
  percent(scores.reduce((sum, score) => sum + score[side], 0) / scores.length);
const wins = scores.filter(({ population, fixed }) => population > fixed).length;
console.log(`mean: population ${mean("population")}, fixed settings ${mean("fixed")}`);
console.log(`The population is ahead for ${wins} of ${scores.length} seeds.`);
