import { Random } from "../algorithms/sampling/random.js";
import type { NamedText } from "../algorithms/settings.js";
import { parseSpace } from "../algorithms/space/space.js";
import { intSpec } from "../algorithms/space/specs.js";
import { Study, type SuggestedTrial } from "../services/client/study.js";
import type { Transport } from "../services/client/transport.js";
import { populationSettings } from "./population.js";
import type { Task } from "./tasks/task.js";

/** How a service is asked. */
export interface Player {
  readonly algorithm: string;
  readonly settings: readonly NamedText[];
  /**
   * On a task with curves, "full" trains every point to the end. The others choose budgets. A larger budget
   * is then paid whole ("restarts"), as in Katib, or only beyond the point's last one ("continues").
   */
  readonly budgets: "full" | "restarts" | "continues";
}

export interface Run {
  readonly task: Task;
  readonly seed: number;
  /** In full trainings. */
  readonly length: number;
  readonly parallel: number;
}

const BUDGET = "dowser_budget";
/** Keeps the logarithm finite once the optimum is found. */
const REGRET_FLOOR = 0.001;
/** The gap of a run in which nothing has succeeded yet: that of the median point. */
const GAP_WITH_NO_RESULT = 1;

function studyOf(player: Player, { task, seed, length, parallel }: Run, transport: Transport): Study {
  const budgeted = task.steps > 1 && player.budgets !== "full";
  const settings = { random_state: seed, ...(budgeted && { resource_name: BUDGET, r_l: task.steps }) };
  return new Study(
    {
      name: `${task.name.toLowerCase().replace(/[^a-z0-9]/g, "-")}-${seed}`,
      algorithm: player.algorithm,
      settings: [
        ...Object.entries(settings).map(([name, value]) => ({ name, value: String(value) })),
        ...populationSettings(player.algorithm),
        ...player.settings,
      ],
      parameters: budgeted ? [...task.parameters, intSpec(BUDGET, 1, task.steps)] : task.parameters,
      objective: { direction: task.direction, metric: "objective" },
      // The limit on a task with curves is in steps, which Katib has no field for.
      maxTrials: budgeted ? 0 : length,
      parallelTrials: parallel,
    },
    transport,
  );
}

/**
 * Plays one experiment on a simulated clock, and gives the regret after each full training's worth of steps.
 * Trials count in the order of their start, and each from the moment when it is paid in full.
 */
export async function simulate(player: Player, run: Run, transport: Transport): Promise<number[]> {
  const { task, seed, length, parallel } = run;
  const space = parseSpace(task.parameters);
  const evaluate = task.open(seed);
  const study = studyOf(player, run, transport);
  await study.validate();

  const regrets: number[] = [];
  const running: { trial: SuggestedTrial; shown: number; end: number }[] = [];
  /** Where the trainings of each point stopped. A small grid can hold several of one point. */
  const stops = new Map<string, number[]>();
  let [now, spent, best] = [0, 0, Infinity];
  const record = (paid: number): void => {
    while (regrets.length < length && (regrets.length + 1) * task.steps <= paid) {
      regrets.push((best < Infinity ? best : GAP_WITH_NO_RESULT) + REGRET_FLOOR);
    }
  };

  const start = (trial: SuggestedTrial): void => {
    const point = space.read(trial.assignments.filter(({ name }) => name !== BUDGET));
    if (typeof point === "string")
      throw new Error(`suggestion ${trial.number + 1} is not of this task: ${point}`);
    const asked = trial.assignments.find(({ name }) => name === BUDGET)?.value ?? task.steps;
    const budget = Math.round(Number(asked));
    if (!(budget >= 1 && budget <= task.steps)) {
      throw new Error(`suggestion ${trial.number + 1} has a budget of ${asked}, outside 1 to ${task.steps}`);
    }
    const earlier = player.budgets === "continues" ? (stops.get(point.join()) ?? []) : [];
    const before = Math.max(0, ...earlier.filter((stop) => stop < budget));
    const cost = budget - before;
    stops.set(
      point.join(),
      before > 0 ? earlier.with(earlier.indexOf(before), budget) : [...earlier, budget],
    );

    const random = new Random("trial", task.name, seed, trial.number);
    const end = now + cost * (0.5 + random.uniform());
    const { shown, gap } = evaluate(point, budget, random);
    running.push({ trial, shown, end });
    spent += cost;
    record(spent - 1);
    if (gap < best) best = gap;
    record(spent);
  };

  while (regrets.length < length) {
    const stepsLeft = length * task.steps - spent;
    const trialsLeft = player.budgets === "full" ? stepsLeft / task.steps : stepsLeft;
    for (const trial of await study.ask(Math.min(parallel - running.length, trialsLeft))) start(trial);
    const [first] = running.sort((a, b) => a.end - b.end).splice(0, 1);
    now = first.end;
    study.tell(first.trial, first.shown);
  }
  return regrets;
}
