import type { History } from "../history/history.js";
import { meanSquaredGap } from "../sampling/neighbours.js";
import type { Space } from "../space/space.js";

/** Half the mean squared gap between two uniform points. */
const NEAR = 1 / 12;
/** Bounds the work where thousands of trials tie. */
const MOST_COMPARED = 8;

/**
 * The finished rows, best first, with twins in one group. Twins are near each other and have exactly the same
 * result, so what tells them apart has no effect, and promoting a second one would buy nothing.
 */
export function rankWithTwins(space: Space, history: History): number[][] {
  const { table } = history;
  const positionsOf = (row: number): Float64Array => space.positionsOf(table.point(row));
  const groups: number[][] = [];
  for (const row of history.best(history.finished.length)) {
    let twins: number[] | undefined;
    for (let i = groups.length - 1; i >= Math.max(groups.length - MOST_COMPARED, 0) && !twins; i--) {
      const [first] = groups[i];
      if (table.losses[first] !== table.losses[row]) break;
      if (meanSquaredGap(positionsOf(first), positionsOf(row)) < NEAR) twins = groups[i];
    }
    if (twins) twins.push(row);
    else groups.push([row]);
  }
  return groups;
}
