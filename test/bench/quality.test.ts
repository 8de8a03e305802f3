import { expect, test } from "vitest";
import { algorithms } from "../../algorithms/registry.js";
import { budgetHabits } from "../../bench/contenders.js";
import { inProcessTransport } from "../../bench/in-process.js";
import { geometricMean } from "../../bench/report/statistics.js";
import { simulate } from "../../bench/simulate.js";
import { selectTasks } from "../../bench/tasks/selection.js";

async function regretOf(name, group, seeds) {
  const algorithm = algorithms.find((known) => known.name === name);
  const player = { algorithm: name, settings: [], ...budgetHabits(algorithm) };
  const regrets = [];
  for (const task of selectTasks([], [group])) {
    for (let seed = 0; seed < seeds; seed++) {
      const run = { task, seed, parallel: 3, length: task.steps > 1 ? 10 : 45 };
      regrets.push((await simulate(player, run, inProcessTransport(algorithm))).at(-1));
    }
  }
  return geometricMean(regrets);
}

// Each ceiling is about a quarter above what the algorithm reaches. Lower it when the algorithm improves.
test.each([
  ["tpe", "formulas", 6, 0.08],
  ["bayesianoptimization", "formulas", 3, 0.0175],
  ["auto", "formulas", 3, 0.019],
  ["hyperband", "curves", 20, 0.175],
  ["bohb", "curves", 20, 0.054],
  ["auto", "curves", 20, 0.054],
])("%s keeps its regret on the built-in %s", async (name, group, seeds, ceiling) => {
  expect(await regretOf(name, group, seeds)).toBeLessThan(ceiling);
});
