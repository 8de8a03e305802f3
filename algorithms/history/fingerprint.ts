import { scramble } from "../numerics/basics.js";

const cell = new DataView(new ArrayBuffer(8));

/** A 32-bit hash of `count` codes from `start` on. */
export function fingerprint(codes: Float64Array, start: number, count: number): number {
  let hash = 1;
  for (let i = start; i < start + count; i++) {
    cell.setFloat64(0, codes[i], true);
    hash = scramble(scramble(hash + cell.getInt32(4, true) + 0x9e3779b9) ^ cell.getInt32(0, true));
  }
  return hash;
}
