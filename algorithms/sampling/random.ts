import { createHash } from "node:crypto";
import alea from "seedrandom/lib/alea.js";

/** A stream of random numbers that its key alone decides. */
export class Random {
  /** Uniform on [0, 1). */
  readonly uniform: () => number;
  private spare: number | undefined;

  constructor(...key: (string | number)[]) {
    // Hashing first keeps the streams of similar keys unrelated.
    this.uniform = alea(createHash("sha256").update(key.join("/")).digest("base64").slice(0, 16)).double;
  }

  /** An integer from 0 up to, but not including, `limit`. */
  below(limit: number): number {
    return Math.floor(this.uniform() * limit);
  }

  /** A standard normal number, by Marsaglia's polar method, which makes two at a time. */
  normal(): number {
    const { spare } = this;
    this.spare = undefined;
    if (spare !== undefined) return spare;
    for (;;) {
      const x = 2 * this.uniform() - 1;
      const y = 2 * this.uniform() - 1;
      const square = x * x + y * y;
      if (square >= 1 || square === 0) continue;
      const factor = Math.sqrt((-2 * Math.log(square)) / square);
      this.spare = y * factor;
      return x * factor;
    }
  }

  /** The integers below `count`, in random order. */
  permutation(count: number): number[] {
    const order: number[] = [];
    for (let i = 0; i < count; i++) {
      const j = this.below(i + 1);
      order.push(j === i ? i : order[j]);
      order[j] = i;
    }
    return order;
  }
}
