import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { regretPlot } from "./plot.js";
import type { Section } from "./summary.js";

/** Writes results.json, and a plot for each group of tasks and each family. */
export function writeReport(
  folder: string,
  json: string,
  sections: readonly Section[],
  baselines: readonly string[],
): void {
  writeFileSync(join(folder, "results.json"), json);
  for (const section of sections.filter(({ kind }) => kind !== "part")) {
    const stem = section.name.replace(/[^\p{L}\p{N}]+/gu, "-").slice(0, 100);
    writeFileSync(join(folder, `${stem}.svg`), regretPlot(section, baselines));
  }
}
