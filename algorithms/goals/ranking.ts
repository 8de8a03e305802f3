import type { Ask } from "../algorithm.js";
import type { History } from "../history/history.js";
import { Random } from "../sampling/random.js";
import { type Goals, meets } from "./goals.js";
import { spreadAlongFront } from "./spread.js";

/** An order of a history's finished trials. */
export interface Ranking {
  /** The rows of the best trials, best first. */
  best(count: number): number[];
  /** False for a trial that ties with the worst. */
  beatsWorst(row: number): boolean;
}

export function rankByLoss(history: History): Ranking {
  const { losses } = history.table;
  const worst = history.finished.reduce((most, row) => Math.max(most, losses[row]), -Infinity);
  return { best: (count) => history.best(count), beatsWorst: (row) => losses[row] < worst };
}

/**
 * By row, how far a trial is from meeting the constraints, and 0 if it meets them. Each excess e counts as
 * e / (e + the median excess), so that neither a metric's unit nor one wild value decides the sum.
 */
function violationsOf({ constraints }: Goals, { table, finished }: History): Float64Array {
  const violations = new Float64Array(table.size);
  for (const constraint of constraints) {
    const breaking = finished.filter((row) => !meets(constraint, constraint.cost(table, row)));
    // Quartering keeps sums finite for values near the largest double.
    const excessOf = (row: number): number => constraint.cost(table, row) / 4 - constraint.bound / 4;
    const median = Float64Array.from(breaking, excessOf).sort()[breaking.length >> 1] || 1;
    for (const row of breaking) violations[row] += Math.max(excessOf(row) / (excessOf(row) + median), 1e-12);
  }
  return violations;
}

/** Feasible trials come first, by their objectives, and then the others, by their violation (Deb 2000). */
export function rankByGoals(goals: Goals, { history, seed, issued }: Ask): Ranking {
  const { table, finished } = history;
  const violations = violationsOf(goals, history);
  const feasible = finished.filter((row) => violations[row] === 0);
  const infeasible = finished
    .filter((row) => violations[row] > 0)
    .sort((a, b) => violations[a] - violations[b]);
  const costs = goals.objectives.map((cost) => Float64Array.from(feasible, (row) => cost(table, row)));
  const worstCosts = costs.map((values) => values.reduce((most, value) => Math.max(most, value), -Infinity));
  return {
    best(count: number): number[] {
      const places = spreadAlongFront(costs, count, new Random(seed, "directions", issued));
      return [...places.map((place) => feasible[place]), ...infeasible.slice(0, count - places.length)];
    },
    beatsWorst: (row) =>
      infeasible.length > 0
        ? violations[row] < violations[infeasible[infeasible.length - 1]]
        : goals.objectives.some((cost, i) => cost(table, row) < worstCosts[i]),
  };
}
