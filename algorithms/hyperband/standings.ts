import { History } from "../history/history.js";
import { TrialState, TrialTable } from "../history/table.js";

/**
 * One history with a trial per configuration, whose loss is its place, from 0 to 1, over all rungs.
 * Losses of different budgets cannot be compared, but orders can: the lowest rung deals out the places,
 * and each higher one deals its members' places again among them, in its own order.
 */
export function standingsOf(byRung: readonly History[]): History {
  const capacity = byRung.reduce((sum, { table }) => sum + table.size, 0);
  const merged = new TrialTable(byRung[0].table.dimensions, capacity);
  const mergedRows = byRung.map(({ table }) => new Int32Array(table.size));

  for (const [rung, history] of byRung.entries()) {
    const { table, failed } = history;
    const rowOf = mergedRows[rung];
    const firstNew = merged.size;
    for (const row of history.rows) {
      const lower = byRung.findIndex((other, i) => i < rung && other.has(table.point(row)));
      rowOf[row] =
        lower < 0 ? merged.copy(table, row) : mergedRows[lower][byRung[lower].rowsOf(table.point(row))[0]];
    }
    const ranking = history.best(history.finished.length);
    let firstTied = 0;
    const places = Float64Array.from(ranking, (row, rank) => {
      if (table.losses[row] > table.losses[ranking[firstTied]]) firstTied = rank;
      const hasPlace = rowOf[row] < firstNew && merged.states[rowOf[row]] === TrialState.finished;
      return hasPlace ? merged.losses[rowOf[row]] : firstTied / ranking.length;
    }).sort();
    for (const row of failed) merged.set(rowOf[row], table.outcome(row));
    // Equal places would hide this rung's order, so it also moves each by less than the gap to the next.
    const nudge = rung === 0 ? 0 : 1 / (capacity * capacity * rung * ranking.length);
    for (const [rank, row] of ranking.entries()) {
      merged.set(rowOf[row], {
        state: TrialState.finished,
        loss: places[rank] - nudge * (ranking.length - rank),
      });
    }
  }
  return new History(merged);
}
