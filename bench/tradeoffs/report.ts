import { alignColumns } from "../report/columns.js";
import { geometricMean, mean, pairedRatio } from "../report/statistics.js";
import type { Shortfalls } from "./contest.js";
import { tradeoffTasks } from "./tasks.js";

function ratioText(own: readonly number[][], other: readonly number[][]): string {
  const bySeed = own[0].map((_, seed) =>
    mean(own.map((runs, task) => Math.log(runs[seed] / other[task][seed]))),
  );
  const { ratio, interval } = pairedRatio(bySeed);
  const bounds = interval ? ` (${interval.map((bound) => bound.toPrecision(2)).join(" to ")})` : "";
  return ratio.toPrecision(2) + bounds;
}

/** A table for hypervolume and one for feasible regret: each task's geometric mean, and paired ratios over all. */
export function tradeoffText(shortfalls: Shortfalls, baselines: readonly string[]): string {
  const section = (title: string, twoObjectives: boolean): string => {
    const inSection = (_: unknown, task: number): boolean =>
      (tradeoffTasks[task].second !== undefined) === twoObjectives;
    const runsOf = (name: string): number[][] => shortfalls.get(name)?.filter(inSection) ?? [];
    const head = [
      "",
      ...tradeoffTasks.filter(inSection).map(({ name }) => name),
      ...baselines.map((name) => `÷ ${name}`),
    ];
    const rows = [...shortfalls.keys()].map((name) => [
      name,
      ...runsOf(name).map((runs) => geometricMean(runs).toFixed(4)),
      ...baselines.map((baseline) => (baseline === name ? "1" : ratioText(runsOf(name), runsOf(baseline)))),
    ]);
    return `${title}; lower is better, and ratios have 95% intervals\n${alignColumns([head, ...rows])}\n`;
  };
  return `${section("Missed hypervolume", true)}\n${section("Feasible regret", false)}`;
}
