import { memory } from "./kernels.js";

/** Doubles in the kernels' memory, by rows. Element (i, j) is `values[i * width + j]`. */
export interface Block {
  readonly values: Float64Array;
  readonly width: number;
  readonly address: number;
  /** The bytes from one row to the next. */
  readonly stride: number;
}

const PANEL = 16;
// The first page belongs to the module's own constants.
let top = 65_536;

/** A block of zeros that lasts until the enclosing `withScratch` ends. Nothing carries over between calls. */
export function allocate(rows: number, columns: number): Block {
  // The extra cache line keeps a column from mapping onto a few cache sets, and gives vectors a spare zero.
  const width = Math.ceil(columns / PANEL) * PANEL + 8;
  const address = top;
  const values = new Float64Array(memory.buffer, address, rows * width).fill(0);
  top += values.byteLength;
  return { values, width, address, stride: width * 8 };
}

export function withScratch<Result>(work: () => Result): Result {
  const mark = top;
  try {
    return work();
  } finally {
    top = mark;
  }
}

export function setColumn({ values, width }: Block, column: number, entries: Float64Array): void {
  for (let i = 0; i < entries.length; i++) values[i * width + column] = entries[i];
}
