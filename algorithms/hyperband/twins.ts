import type { History } from "../history/history.js";
import { meanSquaredGap } from "../sampling/neighbours.js";
import type { Space } from "../space/space.js";

/** Half the mean squared gap between two uniform points. */
const NEAR = 1 / 12;
/** A coarse metric can hide real differences, so one in this many twins still counts on its own. */
const LARGEST_GROUP = 8;

/** Tied rows come in the order of a hash, so neighbours in the list are random pairs. */
function lieTogether(space: Space, { table }: History, rows: readonly number[]): boolean {
  const sample = rows.slice(0, 32).map((row) => space.positionsOf(table.point(row)));
  const sum = sample
    .slice(1)
    .reduce((total, positions, i) => total + meanSquaredGap(positions, sample[i]), 0);
  return sum < NEAR * (sample.length - 1);
}

/**
 * The finished rows, best first, with twins in groups. Twins lie together and have exactly the same result,
 * so what tells them apart has no effect, and promoting each would buy little. A tie that spans the space,
 * such as chance level, says nothing of its points, and they stay apart.
 */
export function rankWithTwins(space: Space, history: History): number[][] {
  const { losses } = history.table;
  const ranking = history.best(history.finished.length);
  const groups: number[][] = [];
  for (let start = 0, end = 1; start < ranking.length; start = end++) {
    while (end < ranking.length && losses[ranking[end]] === losses[ranking[start]]) end++;
    const size =
      end - start > 1 && lieTogether(space, history, ranking.slice(start, end)) ? LARGEST_GROUP : 1;
    for (let first = start; first < end; first += size)
      groups.push(ranking.slice(first, Math.min(first + size, end)));
  }
  return groups;
}
