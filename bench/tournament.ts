import { status } from "@grpc/grpc-js";
import { UsageError } from "../services/runtime/command-line.js";
import type { Connection, Contender } from "./contenders.js";
import { ResultCache } from "./result-cache.js";
import { type Run, simulate } from "./simulate.js";
import type { Task } from "./tasks/task.js";

export interface Schedule {
  readonly tasks: readonly Task[];
  readonly seeds: number;
  readonly trials: number;
  /** The length of a run on a task with curves, in full trainings. */
  readonly trainings: number;
  readonly parallel: number;
}

export interface Result {
  readonly contender: string;
  readonly task: Task;
  readonly seed: number;
  /** After each trial, or each full training's worth of steps. */
  readonly regrets: readonly number[];
}

function runsOf(contender: Contender, { tasks, seeds, trials, trainings, parallel }: Schedule): Run[] {
  const playable = tasks.filter(({ steps }) => steps > 1 || !contender.needsCurves);
  return Array.from({ length: Math.min(seeds, contender.mostSeeds) }, (_, seed) =>
    playable.map((task) => ({ task, seed, parallel, length: task.steps > 1 ? trainings : trials })),
  ).flat();
}

async function play(contender: Contender, run: Run, connection: Connection): Promise<number[]> {
  try {
    await connection.beforeRun?.();
    return await simulate(contender, run, connection.transport);
  } catch (error) {
    if (error instanceof UsageError) throw error;
    const { code, message } = error as Error & { code?: status };
    const Fault = code === status.INVALID_ARGUMENT ? UsageError : Error;
    throw new Fault(`${contender.label} on ${run.task.name}, seed ${run.seed}: ${message}`);
  }
}

/** Plays every contender on every task that it can play, but for the runs that the cache holds. */
export async function playTournament(
  contenders: readonly Contender[],
  schedule: Schedule,
  cacheFolder: string,
  onProgress: (done: number, total: number, label: string) => void,
): Promise<Result[]> {
  const entries = contenders.map((contender) => {
    const cache = new ResultCache(cacheFolder, contender.identity);
    const runs = runsOf(contender, schedule);
    if (runs.length === 0)
      throw new UsageError(`${contender.label} needs a task with learning curves, and none is chosen`);
    return { contender, cache, runs, missing: runs.filter((run) => cache.get(run) === undefined) };
  });
  const total = entries.reduce((sum, { missing }) => sum + missing.length, 0);
  let done = 0;
  for (const { contender, cache, missing } of entries.filter((entry) => entry.missing.length > 0)) {
    onProgress(done, total, contender.label);
    const connection = await contender.connect();
    try {
      for (const run of missing) {
        cache.add(run, await play(contender, run, connection));
        onProgress(++done, total, contender.label);
      }
    } finally {
      await connection.close();
    }
  }
  return entries.flatMap(({ contender, cache, runs }) => {
    if (contender.temporary) cache.discard();
    return runs.map((run) => ({
      contender: contender.label,
      task: run.task,
      seed: run.seed,
      regrets: cache.get(run) ?? [],
    }));
  });
}
