import type { History } from "../history/history.js";
import { FAILED, type Outcome, TrialState } from "../history/table.js";
import type { Batch } from "../sampling/batch.js";
import type { Point } from "../space/space.js";

/** Looks up the results of draws, and keeps track of the trials that no draw has accounted for. */
export class Ledger {
  /** The least loss among the trials accounted for. */
  bestLoss = Infinity;
  private readonly history: History;
  private readonly batch: Batch;
  private readonly claimed: Uint8Array;
  private byLoss: number[] | undefined;

  /** Whatever the batch refuses and the history lacks counts as failed, or a generation would wait for it. */
  constructor(history: History, batch: Batch) {
    this.history = history;
    this.batch = batch;
    this.claimed = new Uint8Array(history.table.size);
  }

  isUnclaimed(point: Point): boolean {
    return this.history.rowsOf(point).some((row) => !this.claimed[row]);
  }

  /** The point's outcome, and whether this is the first claim to its trial. Undefined if it is yet to be tried. */
  claim(point: Point): { outcome: Outcome; first: boolean } | undefined {
    const { table } = this.history;
    const rows = this.history.rowsOf(point);
    if (rows.length === 0) return this.batch.isTried(point) ? { outcome: FAILED, first: false } : undefined;
    const first = !this.claimed[rows[0]];
    for (const row of first ? rows : []) this.claimed[row] = 1;
    const outcome = table.outcome(rows.find((row) => table.states[row] === TrialState.finished) ?? rows[0]);
    this.bestLoss = Math.min(this.bestLoss, outcome.loss);
    return { outcome, first };
  }

  /** The finished trials not accounted for, best first. */
  *strangers(): Generator<{ point: Point; loss: number }> {
    const { table, finished } = this.history;
    const unclaimed = (row: number): boolean => !this.claimed[row];
    this.byLoss =
      this.byLoss?.filter(unclaimed) ??
      finished.filter(unclaimed).sort((a, b) => Math.sign(table.losses[a] - table.losses[b]));
    for (const row of this.byLoss) yield { point: table.point(row), loss: table.losses[row] };
  }
}
