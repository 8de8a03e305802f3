import { drawPositions } from "../../algorithms/sampling/batch.js";
import { Random } from "../../algorithms/sampling/random.js";
import { parseSpace } from "../../algorithms/space/space.js";
import { Study, type SuggestedTrial } from "../../services/client/study.js";
import type { Transport } from "../../services/client/transport.js";
import { shortfall } from "./score.js";
import { type Metrics, openTask, type TradeoffTask } from "./tasks.js";

export interface TradeoffRun {
  readonly task: TradeoffTask;
  readonly seed: number;
  readonly trials: number;
  readonly parallel: number;
}

export interface TradeoffPlayer {
  readonly algorithm: string;
  /** Whether it is given the settings `constraints` and `objectives`. */
  readonly toldGoals: boolean;
  readonly transport: Transport;
}

const RANDOM_DRAWS = 2001;

function studyOf(
  { algorithm, toldGoals, transport }: TradeoffPlayer,
  { task, seed, trials, parallel }: TradeoffRun,
): Study {
  const caps = Object.entries(task.caps ?? {});
  const second = task.second === undefined ? [] : [task.second];
  const goals = [
    { name: "constraints", value: caps.map(([name, cap]) => `${name} <= ${cap}`).join(", ") },
    { name: "objectives", value: second.map((name) => `minimize ${name}`).join(", ") },
  ];
  return new Study(
    {
      name: `${task.name}-${seed}`,
      algorithm,
      settings: [
        { name: "random_state", value: String(seed) },
        ...goals.filter(({ value }) => toldGoals && value !== ""),
      ],
      parameters: task.parameters,
      objective: {
        direction: "minimize",
        metric: "loss",
        additionalMetrics: [...second, ...caps.map(([name]) => name)],
      },
      maxTrials: trials,
      parallelTrials: parallel,
    },
    transport,
  );
}

/** Plays one experiment on a simulated clock, and gives its shortfall at the end. */
export async function playTradeoff(player: TradeoffPlayer, run: TradeoffRun): Promise<number> {
  const { task, seed, trials, parallel } = run;
  const space = parseSpace(task.parameters);
  const evaluate = openTask(task, space, seed);
  const study = studyOf(player, run);
  await study.validate();

  const random = new Random("tradeoff run", task.name, seed);
  const results: Metrics[] = [];
  const running: { trial: SuggestedTrial; end: number }[] = [];
  for (let now = 0; results.length < trials; ) {
    for (const trial of await study.ask(Math.min(parallel - running.length, trials - results.length))) {
      const point = space.read(trial.assignments);
      if (typeof point === "string")
        throw new Error(`suggestion ${trial.number + 1} is not of this task: ${point}`);
      results.push(evaluate(point));
      running.push({ trial, end: now + 0.5 + random.uniform() });
    }
    const [{ trial, end }] = running.sort((a, b) => a.end - b.end).splice(0, 1);
    const { loss, ...further } = results[trial.number];
    study.tell(trial, loss, further);
    now = end;
  }
  const randomLosses = Float64Array.from(
    { length: RANDOM_DRAWS },
    () => evaluate(space.pointAt(drawPositions(space, random))).loss,
  );
  return shortfall(task, results, randomLosses);
}
