import { scramble } from "../../algorithms/numerics/basics.js";
import { asBuffer } from "../wire/buffer.js";

const LONGEST_NAME = 127;
/** Trials that share a name would make a search long. Past this many slots they are decoded again instead. */
const MOST_PROBES = 16;

/** The encoded trials of one request. Every match with another request's is exact: all bytes are compared. */
export class TrialIndex {
  readonly count: number;
  private readonly bytes: Buffer;
  private readonly bounds: Int32Array;
  /** Pairs of a hash and a trial's place plus one, or 0 for an empty slot. Built when first needed. */
  private slots: Int32Array | undefined;

  constructor(bytes: Uint8Array, bounds: Int32Array) {
    this.bytes = asBuffer(bytes);
    this.bounds = bounds;
    this.count = bounds.length / 2;
  }

  get buffer(): ArrayBufferLike {
    return this.bytes.buffer;
  }

  get byteLength(): number {
    return this.bytes.buffer.byteLength + this.bounds.buffer.byteLength;
  }

  trial(place: number): Uint8Array {
    return this.bytes.subarray(this.bounds[2 * place], this.bounds[2 * place + 1]);
  }

  /** Whether `count` trials from `place` on equal those of `other` from `otherPlace` on. */
  matches(place: number, count: number, other: TrialIndex, otherPlace: number): boolean {
    if (place + count > this.count || otherPlace + count > other.count) return false;
    const [start, otherStart] = [this.bounds[2 * place], other.bounds[2 * otherPlace]];
    // The bytes between two trials give the next one's length, but the first one's lies outside the range.
    if (this.bounds[2 * place + 1] - start !== other.bounds[2 * otherPlace + 1] - otherStart) return false;
    const [end, otherEnd] = [
      this.bounds[2 * (place + count) - 1],
      other.bounds[2 * (otherPlace + count) - 1],
    ];
    return this.bytes.compare(other.bytes, otherStart, otherEnd, start, end) === 0;
  }

  /** The place here of the other request's trial, or −1. */
  find(other: TrialIndex, otherPlace: number): number {
    this.slots ??= this.buildSlots();
    const { slots } = this;
    const hash = other.hash(otherPlace);
    for (let probe = 0; probe < MOST_PROBES; probe++) {
      const slot = (2 * (hash + probe)) & (slots.length - 1);
      const place = slots[slot + 1] - 1;
      if (place < 0) break;
      if (slots[slot] === hash && this.matches(place, 1, other, otherPlace)) return place;
    }
    return -1;
  }

  /** A hash of the name that opens a trial, or of its first bytes if it has none. */
  private hash(place: number): number {
    const { bytes } = this;
    const [start, end] = [this.bounds[2 * place], this.bounds[2 * place + 1]];
    const length = bytes[start] === 10 ? Math.min(bytes[start + 1], LONGEST_NAME) : LONGEST_NAME;
    const stop = Math.min(end, start + 2 + length);
    let hash = end - start;
    for (let i = start; i < stop; i++) hash = (Math.imul(hash, 16777619) ^ bytes[i]) | 0;
    return scramble(hash) >>> 3;
  }

  private buildSlots(): Int32Array {
    const slots = new Int32Array(2 << Math.ceil(Math.log2(2 * this.count + 1)));
    for (let place = 0; place < this.count; place++) {
      const hash = this.hash(place);
      for (let probe = 0; probe < MOST_PROBES; probe++) {
        const slot = (2 * (hash + probe)) & (slots.length - 1);
        if (slots[slot + 1] !== 0) continue;
        slots[slot] = hash;
        slots[slot + 1] = place + 1;
        break;
      }
    }
    return slots;
  }
}
