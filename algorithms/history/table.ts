import { fingerprint } from "./fingerprint.js";

export const TrialState = { running: 0, finished: 1, failed: 2 } as const;
export type TrialState = (typeof TrialState)[keyof typeof TrialState];

export interface Outcome {
  readonly state: TrialState;
  /** The objective, negated if it is maximised. Infinity unless the trial finished. */
  readonly loss: number;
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
  readonly states: Uint8Array;
  readonly fingerprints: Uint32Array;

  constructor(dimensions: number, capacity: number) {
    this.dimensions = dimensions;
    this.codes = new Float64Array(capacity * dimensions);
    this.losses = new Float64Array(capacity);
    this.states = new Uint8Array(capacity);
    this.fingerprints = new Uint32Array(capacity);
  }

  get byteLength(): number {
    return (
      this.codes.byteLength + this.losses.byteLength + this.states.byteLength + this.fingerprints.byteLength
    );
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
    const { dimensions, codes } = this;
    const row = this.size++;
    const from = source.codes;
    for (let i = 0; i < dimensions; i++) codes[row * dimensions + i] = from[sourceRow * dimensions + i];
    this.losses[row] = source.losses[sourceRow];
    this.states[row] = source.states[sourceRow];
    this.fingerprints[row] = source.fingerprints[sourceRow];
    return row;
  }

  /** Returns the first new row. */
  copyRows(source: TrialTable, first: number, count: number): number {
    const { size, dimensions } = this;
    const end = first + count;
    this.codes.set(source.codes.subarray(first * dimensions, end * dimensions), size * dimensions);
    this.losses.set(source.losses.subarray(first, end), size);
    this.states.set(source.states.subarray(first, end), size);
    this.fingerprints.set(source.fingerprints.subarray(first, end), size);
    this.size += count;
    return size;
  }

  set(row: number, { state, loss }: Outcome): void {
    this.losses[row] = loss;
    this.states[row] = state;
  }

  /** A view, not a copy. */
  point(row: number): Float64Array {
    return this.codes.subarray(row * this.dimensions, (row + 1) * this.dimensions);
  }

  outcome(row: number): Outcome {
    return { state: this.states[row] as TrialState, loss: this.losses[row] };
  }
}
