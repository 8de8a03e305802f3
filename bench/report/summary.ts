import { groupOf, partOf, type Task } from "../tasks/task.js";
import type { Result } from "../tournament.js";
import { geometricMean, mean, pairedRatio, type Ratio } from "./statistics.js";

export interface Standing {
  readonly contender: string;
  readonly seeds: number;
  readonly regret: number;
  /** By the name of each contender that it is compared with. Under 1 is better. */
  readonly against: Readonly<Record<string, Ratio>>;
  /** The regret after each trial, or each full training's worth of steps. */
  readonly curve: readonly number[];
}

/** The contenders' standings over some of the tasks. */
export interface Section {
  readonly name: string;
  readonly kind: "group" | "part" | "family";
  readonly tasks: readonly string[];
  readonly unit: "trials" | "full trainings";
  /** The regrets at these points are averaged. */
  readonly after: readonly number[];
  readonly standings: readonly Standing[];
}

function split<Item>(items: readonly Item[], keyOf: (item: Item) => string): [string, Item[]][] {
  const groups = new Map<string, Item[]>();
  for (const item of items) groups.get(keyOf(item))?.push(item) ?? groups.set(keyOf(item), [item]);
  return [...groups];
}

function standingsOf(
  results: readonly Result[],
  after: readonly number[],
  baselines: readonly string[],
): Standing[] {
  const score = ({ regrets }: Result): number => mean(after.map((count) => Math.log(regrets[count - 1])));
  const pairOf = ({ task, seed }: Result): string => `${seed} ${task.name}`;
  const byContender = split(results, ({ contender }) => contender);
  return byContender.map(([contender, own]) => {
    const rivals = byContender.filter(([name]) => name !== contender && baselines.includes(name));
    const against = rivals.map(([name, theirs]): [string, Ratio] => {
      const scores = new Map(theirs.map((result) => [pairOf(result), score(result)]));
      const paired = own.filter((run) => scores.has(pairOf(run)));
      const bySeed = split(paired, ({ seed }) => String(seed)).map(([, runs]) =>
        mean(runs.map((run) => score(run) - (scores.get(pairOf(run)) ?? 0))),
      );
      return [name, pairedRatio(bySeed)];
    });
    return {
      contender,
      seeds: new Set(own.map(({ seed }) => seed)).size,
      regret: Math.exp(mean(own.map(score))),
      against: Object.fromEntries(against),
      curve: own[0].regrets.map((_, i) => geometricMean(own.map(({ regrets }) => regrets[i]))),
    };
  });
}

function sectionsOf(
  name: string,
  kind: Section["kind"],
  results: readonly Result[],
  baselines: readonly string[],
): Section[] {
  const { task, regrets } = results[0];
  const at = (...shares: number[]): number[] => [
    ...new Set(shares.map((share) => Math.ceil(share * regrets.length))),
  ];
  const checkpoints = task.steps > 1 ? at(0.5, 1).map((count) => [count]) : [at(0.5, 0.75, 1)];
  return checkpoints.map((after) => ({
    name,
    kind,
    tasks: [...new Set(results.map((result) => result.task.name))],
    unit: task.steps > 1 ? "full trainings" : "trials",
    after,
    standings: standingsOf(results, after, baselines),
  }));
}

/** Each group of tasks, then its tuning and confirming parts, then its families. */
export function summarize(results: readonly Result[], baselines: readonly string[]): Section[] {
  return split(results, ({ task }) => groupOf(task)).flatMap(([group, members]) => {
    const pieces = (kind: Section["kind"], keyOf: (task: Task) => string): Section[] =>
      split(members, ({ task }) => keyOf(task)).flatMap(([name, some]) =>
        sectionsOf(`${group}: ${name}`, kind, some, baselines),
      );
    return [
      ...sectionsOf(group, "group", members, baselines),
      ...pieces("part", partOf),
      ...pieces("family", ({ family }) => family),
    ];
  });
}
