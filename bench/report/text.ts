import { alignColumns } from "./columns.js";
import type { Ratio } from "./statistics.js";
import type { Section } from "./summary.js";

export function ratioText(entry: Ratio | undefined): string {
  if (entry === undefined) return "";
  const interval = entry.interval ? ` (${entry.interval.map((end) => end.toFixed(2)).join(" to ")})` : "";
  return `${entry.ratio.toFixed(2)}×${interval}`;
}

export function sectionText({ name, tasks, after, unit, standings }: Section): string {
  const baselines = [...new Set(standings.flatMap(({ against }) => Object.keys(against)))];
  const rows = standings
    .toSorted((a, b) => a.regret - b.regret)
    .map(({ contender, seeds, regret, against }) => [
      contender,
      String(seeds),
      regret.toPrecision(3),
      ...baselines.map((baseline) => ratioText(against[baseline])),
    ]);
  const title = `${name} (${tasks.length} ${tasks.length > 1 ? "tasks" : "task"}), after ${after.join(", ")} ${unit}`;
  const header = ["", "seeds", "regret", ...baselines.map((baseline) => `against ${baseline}`)];
  return `${alignColumns([[title]])}\n${alignColumns([header, ...rows])}\n`;
}
