import { fingerprint } from "./fingerprint.js";

export const TrialState = { running: 0, finished: 1, failed: 2 } as const;
export type TrialState = (typeof TrialState)[keyof typeof TrialState];

export interface Outcome {
  readonly state: TrialState;
  /** The objective, negated if it is maximised. Infinity unless the trial finished. */
  readonly loss: number;
  /** The values of `Search.metrics`, as reported. NaN where one is missing. */
  readonly metrics?: readonly number[];
}

export const RUNNING: Outcome = { state: TrialState.running, loss: Infinity };
export const FAILED: Outcome = { state: TrialState.failed, loss: Infinity };

/** Trials as columns, in the order in which they were added. */
export class TrialTable {
  size = 0;
  readonly dimensions: number;
  /** The points, one after another. */
  readonly codes: Float64Array;
  readonly losses: Float64Array;
  readonly metricCount: number;
  /** Each trial's further metrics, one trial after another. Zeros unless it finished. */
  readonly metrics: Float64Array;
  readonly states: Uint8Array;
  readonly fingerprints: Uint32Array;

  constructor(dimensions: number, capacity: number, metricCount = 0) {
    this.dimensions = dimensions;
    this.codes = new Float64Array(capacity * dimensions);
    this.losses = new Float64Array(capacity);
    this.metricCount = metricCount;
    this.metrics = new Float64Array(capacity * metricCount);
    this.states = new Uint8Array(capacity);
    this.fingerprints = new Uint32Array(capacity);
  }

  get byteLength(): number {
    return (
      this.codes.byteLength +
      this.losses.byteLength +
      this.metrics.byteLength +
      this.states.byteLength +
      this.fingerprints.byteLength
    );
  }

  /** An empty table with the same columns. */
  emptyLike(capacity: number): TrialTable {
    return new TrialTable(this.dimensions, capacity, this.metricCount);
  }

  /** Returns the new row. */
  add(point: Float64Array, outcome: Outcome): number {
    const row = this.size++;
    this.codes.set(point, row * this.dimensions);
    this.set(row, outcome);
    this.fingerprints[row] = fingerprint(point, 0, this.dimensions);
    return row;
  }

  /** Returns the new row. */
  copy(source: TrialTable, sourceRow: number): number {
    const { dimensions, codes, metricCount, metrics } = this;
    const row = this.size++;
    const from = source.codes;
    for (let i = 0; i < dimensions; i++) codes[row * dimensions + i] = from[sourceRow * dimensions + i];
    for (let i = 0; i < metricCount; i++)
      metrics[row * metricCount + i] = source.metrics[sourceRow * metricCount + i];
    this.losses[row] = source.losses[sourceRow];
    this.states[row] = source.states[sourceRow];
    this.fingerprints[row] = source.fingerprints[sourceRow];
    return row;
  }

  /** Returns the first new row. */
  copyRows(source: TrialTable, first: number, count: number): number {
    const { size, dimensions, metricCount } = this;
    const end = first + count;
    this.codes.set(source.codes.subarray(first * dimensions, end * dimensions), size * dimensions);
    if (metricCount > 0)
      this.metrics.set(source.metrics.subarray(first * metricCount, end * metricCount), size * metricCount);
    this.losses.set(source.losses.subarray(first, end), size);
    this.states.set(source.states.subarray(first, end), size);
    this.fingerprints.set(source.fingerprints.subarray(first, end), size);
    this.size += count;
    return size;
  }

  /** A trial that lacks one of the table's metrics cannot be judged, and is stored as failed. */
  set(row: number, outcome: Outcome): void {
    const { metricCount } = this;
    let complete = true;
    for (let i = 0; i < metricCount; i++) complete &&= Number.isFinite(outcome.metrics?.[i]);
    const { state, loss, metrics } = complete || outcome.state === TrialState.running ? outcome : FAILED;
    // Adding 0 turns −0 into 0, which a sort cannot tell apart.
    for (let i = 0; i < metricCount; i++) this.metrics[row * metricCount + i] = (metrics?.[i] ?? 0) + 0;
    this.losses[row] = loss;
    this.states[row] = state;
  }

  /** A view, not a copy. */
  point(row: number): Float64Array {
    return this.codes.subarray(row * this.dimensions, (row + 1) * this.dimensions);
  }

  outcome(row: number): Outcome {
    const { metricCount } = this;
    const outcome = { state: this.states[row] as TrialState, loss: this.losses[row] };
    if (metricCount === 0) return outcome;
    return { ...outcome, metrics: [...this.metrics.subarray(row * metricCount, (row + 1) * metricCount)] };
  }
}
