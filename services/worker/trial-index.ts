import { scramble } from "../../algorithms/numerics/basics.js";
import { asBuffer } from "../wire/buffer.js";

const LONGEST_NAME = 127;
/** Trials that share a name would make a search long. Past this many slots they are decoded again instead. */
const MOST_PROBES = 16;

/** A hash of the name that opens an encoded trial, or of its first bytes if it has none. */
export function hashTrial(bytes: Uint8Array, start: number, end: number): number {
  const length = bytes[start] === 10 ? Math.min(bytes[start + 1], LONGEST_NAME) : LONGEST_NAME;
  const stop = Math.min(end, start + 2 + length);
  let hash = end - start;
  for (let i = start; i < stop; i++) hash = (Math.imul(hash, 16777619) ^ bytes[i]) | 0;
  return scramble(hash) | 0;
}

/** Finds an encoded trial among those of an earlier request. A match is exact: every byte is compared. */
export class TrialIndex {
  private readonly bytes: Buffer;
  private readonly bounds: readonly number[];
  private readonly hashes: Int32Array;
  /** A trial's place in the request plus one, or 0 for an empty slot. */
  private readonly slots: Int32Array;

  constructor(bytes: Uint8Array, bounds: readonly number[], hashes: Int32Array) {
    this.bytes = asBuffer(bytes);
    this.bounds = bounds;
    this.hashes = hashes;
    this.slots = new Int32Array(2 ** Math.ceil(Math.log2(3 * hashes.length + 1)));
    const mask = this.slots.length - 1;
    for (let place = 0; place < hashes.length; place++) {
      for (let probe = 0; probe < MOST_PROBES; probe++) {
        const slot = (hashes[place] + probe) & mask;
        if (this.slots[slot] !== 0) continue;
        this.slots[slot] = place + 1;
        break;
      }
    }
  }

  get byteLength(): number {
    return (
      this.bytes.buffer.byteLength + 8 * this.bounds.length + this.hashes.byteLength + this.slots.byteLength
    );
  }

  /** The trial's place in the earlier request, or −1. */
  find(hash: number, bytes: Uint8Array, start: number, end: number): number {
    const { slots, bounds } = this;
    for (let probe = 0; probe < MOST_PROBES; probe++) {
      const place = slots[(hash + probe) & (slots.length - 1)] - 1;
      if (place < 0) break;
      if (this.hashes[place] !== hash) continue;
      if (this.bytes.compare(bytes, start, end, bounds[2 * place], bounds[2 * place + 1]) === 0) return place;
    }
    return -1;
  }
}
