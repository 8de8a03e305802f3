import type { Point } from "../space/space.js";
import { fingerprint } from "./fingerprint.js";
import { TrialState, type TrialTable } from "./table.js";

/** Compares `count` codes of two arrays, as a sort does. */
function compareCodes(
  a: Float64Array,
  aStart: number,
  b: Float64Array,
  bStart: number,
  count: number,
): number {
  for (let i = 0; i < count; i++) {
    if (a[aStart + i] !== b[bStart + i]) return a[aStart + i] < b[bStart + i] ? -1 : 1;
  }
  return 0;
}

// A fingerprint and a row fit in one double, so that the fast numeric sort does nearly all the work.
const ROW_SPAN = 2 ** 21;

function sortRows(table: TrialTable): Uint32Array {
  const { size, fingerprints, codes, dimensions, states, losses, metrics, metricCount } = table;
  const keys = new Float64Array(size);
  for (let row = 0; row < size; row++) keys[row] = fingerprints[row] * ROW_SPAN + row;
  keys.sort();
  const rows = new Uint32Array(size);
  for (let i = 0; i < size; i++) rows[i] = keys[i] - Math.floor(keys[i] / ROW_SPAN) * ROW_SPAN;

  const byContent = (a: number, b: number): number =>
    compareCodes(codes, a * dimensions, codes, b * dimensions, dimensions) ||
    states[a] - states[b] ||
    (losses[a] === losses[b] ? 0 : losses[a] - losses[b]) ||
    compareCodes(metrics, a * metricCount, metrics, b * metricCount, metricCount);
  for (let start = 0, end = 1; start < size; start = end++) {
    while (end < size && fingerprints[rows[end]] === fingerprints[rows[start]]) end++;
    if (end - start > 1) rows.subarray(start, end).sort(byContent);
  }
  return rows;
}

/**
 * An experiment's trials, in an order that their points and results alone decide. Katib lists trials
 * in any order and names them at random, and neither may change a reply. The order follows a hash,
 * so the start of any list of rows is also a fair sample of it.
 */
export class History {
  readonly table: TrialTable;
  readonly rows: Uint32Array;
  readonly finished: number[] = [];
  readonly running: number[] = [];
  readonly failed: number[] = [];

  constructor(table: TrialTable) {
    this.table = table;
    this.rows = sortRows(table);
    for (let i = 0; i < this.rows.length; i++) {
      const row = this.rows[i];
      const state = table.states[row];
      (state === TrialState.finished
        ? this.finished
        : state === TrialState.running
          ? this.running
          : this.failed
      ).push(row);
    }
  }

  /** The rows that hold this point. */
  rowsOf(point: Point): number[] {
    const found: number[] = [];
    for (let i = this.lowerBound(point); this.holds(i, point); i++) found.push(this.rows[i]);
    return found;
  }

  has(point: Point): boolean {
    return this.holds(this.lowerBound(point), point);
  }

  /** How many different points of a finite space were tried. One between two steps is not of the space. */
  distinctPoints(): number {
    let count = 0;
    for (let i = 0; i < this.rows.length; i++) {
      const point = this.table.point(this.rows[i]);
      if (!this.holds(i + 1, point) && point.every(Number.isInteger)) count++;
    }
    return count;
  }

  /** The rows of the best finished trials, best first. */
  best(count: number): number[] {
    const { losses } = this.table;
    const byLoss = (a: number, b: number): number =>
      losses[a] < losses[b] ? -1 : losses[a] > losses[b] ? 1 : 0;
    // Culling now and then avoids sorting a long history for the sake of a few rows.
    let kept: number[] = [];
    let cutoff = Infinity;
    for (const row of count > 0 ? this.finished : []) {
      if (losses[row] < cutoff && kept.push(row) >= 2 * count) {
        kept = kept.sort(byLoss).slice(0, count);
        cutoff = losses[kept[count - 1]];
      }
    }
    return kept.sort(byLoss).slice(0, count);
  }

  private holds(place: number, point: Point): boolean {
    const { codes, dimensions } = this.table;
    return (
      place < this.rows.length &&
      compareCodes(codes, this.rows[place] * dimensions, point, 0, dimensions) === 0
    );
  }

  private lowerBound(point: Point): number {
    const { codes, dimensions, fingerprints } = this.table;
    const hash = fingerprint(point, 0, dimensions);
    let [low, high] = [0, this.rows.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      const row = this.rows[middle];
      const order = fingerprints[row] - hash || compareCodes(codes, row * dimensions, point, 0, dimensions);
      if (order < 0) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}
