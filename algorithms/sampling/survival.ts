import type { History } from "../history/history.js";
import { squaredGap } from "../space/parameter.js";
import type { Space } from "../space/space.js";

const MOST_TRIALS = 96;
const LEAST_RELEVANCE = 0.02;

/** The mean squared distance, in one parameter, between the points of two groups. */
function meanGap(first: readonly Float64Array[], second: readonly Float64Array[], i: number): number {
  let sum = 0;
  for (const a of first) for (const b of second) sum += squaredGap(a[i], b[i]);
  return sum / (first.length * second.length);
}

/**
 * The chance that a trial gives a result, by inverse-distance weighting of the outcomes so far (Shepard 1968).
 * Failures usually hinge on few parameters, such as a learning rate, so a parameter counts by how well it
 * separates them from successes: its energy distance (Székely and Rizzo 2013). Undefined if nothing has failed.
 */
export function survivalModel(
  space: Space,
  history: History,
): ((positions: Float64Array) => number) | undefined {
  const { failed, finished, table } = history;
  if (failed.length === 0 || finished.length === 0) return undefined;
  const share = Math.min(1, MOST_TRIALS / (failed.length + finished.length));
  const sample = (rows: readonly number[]): Float64Array[] =>
    rows.slice(0, Math.ceil(share * rows.length)).map((row) => space.positionsOf(table.point(row)));
  const [lost, kept] = [sample(failed), sample(finished)];

  const weights = Float64Array.from(space.parameters, (_, i) => {
    const between = meanGap(lost, kept, i);
    const within = (meanGap(lost, lost, i) + meanGap(kept, kept, i)) / 2;
    return between > 0 ? (LEAST_RELEVANCE + (1 - within / between) ** 2) / between : 0;
  });
  const pull = (group: readonly Float64Array[], positions: Float64Array): number => {
    let sum = 0;
    for (const other of group) {
      let squared = 1e-12;
      for (let i = 0; i < weights.length; i++) squared += weights[i] * squaredGap(positions[i], other[i]);
      sum += 1 / (squared * squared);
    }
    return sum;
  };
  return (positions) => 1 / (1 + pull(lost, positions) / pull(kept, positions));
}
