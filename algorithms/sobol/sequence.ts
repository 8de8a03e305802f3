import type { Random } from "../sampling/random.js";
import { DIRECTION_NUMBERS } from "./direction-numbers.js";

const BITS = 32;

/** One coordinate of the sequence. Its words are binary fractions, with the first digit in the top bit. */
export interface Axis {
  readonly directions: Uint32Array;
  readonly shift: number;
}

/**
 * For the polynomial xˢ + a₁xˢ⁻¹ + … + aₛ, with vₖ = mₖ/2ᵏ (Joe and Kuo 2008):
 *   vₖ = a₁vₖ₋₁ ⊕ … ⊕ aₛvₖ₋ₛ ⊕ vₖ₋ₛ/2ˢ
 * The first dimension has degree 0, and every mₖ = 1.
 */
function directionsOf([polynomial, ...starts]: number[]): Uint32Array {
  const degree = starts.length;
  const directions = new Uint32Array(BITS);
  for (let k = 0; k < BITS; k++) {
    if (degree === 0 || k < degree) {
      directions[k] = (starts[k] ?? 1) << (BITS - 1 - k);
      continue;
    }
    directions[k] = directions[k - degree] >>> degree;
    for (let back = 1; back <= degree; back++) {
      if ((polynomial >>> (degree - back)) & 1) directions[k] ^= directions[k - back];
    }
  }
  return directions;
}

export function sobolAxes(dimensions: number): Axis[] {
  return DIRECTION_NUMBERS.split("\n", dimensions).map((line) => ({
    directions: directionsOf(line.split(" ").map(Number)),
    shift: 0,
  }));
}

/** The product of a bit matrix and a bit vector: the XOR of the columns that its set bits pick. */
function combine(columns: Uint32Array, picks: number): number {
  let word = 0;
  for (let rest = picks, bit = 0; rest !== 0; rest >>>= 1, bit++) if (rest & 1) word ^= columns[bit];
  return word;
}

/**
 * A random triangular matrix of unit diagonal, then a random shift (Matoušek 1998). A digit changes only
 * by the digits before it, so points that lay in different halves, quarters, … still do.
 */
export function scrambled({ directions }: Axis, random: Random): Axis {
  const columns = Uint32Array.from({ length: BITS }, (_, bit) => (1 << bit) | random.below(2 ** bit));
  return { directions: directions.map((word) => combine(columns, word)), shift: random.below(2 ** BITS) };
}

/** The coordinate of point `index`, in [0, 1). Points are in Gray-code order, as SciPy's are. */
export function coordinate({ directions, shift }: Axis, index: number): number {
  return ((combine(directions, index ^ (index >>> 1)) ^ shift) >>> 0) / 2 ** BITS;
}
