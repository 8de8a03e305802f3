import { type Constraint, type Cost, type Goals, meets } from "../goals/goals.js";
import type { Ranking } from "../goals/ranking.js";
import type { History } from "../history/history.js";
import { TrialState } from "../history/table.js";
import type { Space } from "../space/space.js";
import { boundIn, fitLosses, type Model, selectRows } from "./model.js";

/** A model per objective and per constraint, all of the same trials, best first. */
export interface GoalModels {
  readonly objectives: readonly Model[];
  /** Each bound is on the scale of its model's predictions. */
  readonly constraints: readonly { readonly model: Model; readonly bound: number }[];
  /** The positions of the trials that met every constraint, best first. */
  readonly feasible: readonly Float64Array[];
}

/**
 * A count or a flag often lands on its bound, as in "errors <= 0", where a model would give it even odds.
 * The bound then moves halfway to the nearest value that is judged the other way.
 */
function separatingBound({ bound, strict }: Constraint, costs: Float64Array, model: Model): number {
  if (!costs.includes(bound)) return boundIn(model, bound);
  const others = costs.filter((cost) => cost < Infinity && (strict ? cost < bound : cost > bound)).sort();
  const nearest = others.at(strict ? -1 : 0) ?? (strict ? -Number.MAX_VALUE : Number.MAX_VALUE);
  return (boundIn(model, bound) + boundIn(model, nearest)) / 2;
}

/** Needs a finished trial. */
export function fitGoalModels(space: Space, history: History, goals: Goals, ranking: Ranking): GoalModels {
  const { table } = history;
  const rows = selectRows(space, history, ranking);
  const positions = rows.map((row) => space.positionsOf(table.point(row)));
  const isFinished = (row: number): boolean => table.states[row] === TrialState.finished;
  const costsOf = (cost: Cost): Float64Array =>
    Float64Array.from(rows, (row) => (isFinished(row) ? cost(table, row) : Infinity));
  const isFeasible = (row: number): boolean =>
    isFinished(row) &&
    goals.constraints.every((constraint) => meets(constraint, constraint.cost(table, row)));
  return {
    objectives: goals.objectives.map((cost) => fitLosses(space, positions, costsOf(cost))),
    constraints: goals.constraints.map((constraint) => {
      const costs = costsOf(constraint.cost);
      const model = fitLosses(space, positions, costs);
      return { model, bound: separatingBound(constraint, costs, model) };
    }),
    feasible: positions.filter((_, i) => isFeasible(rows[i])),
  };
}
