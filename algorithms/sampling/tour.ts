import { scramble } from "../numerics/basics.js";
import type { Point, Space } from "../space/space.js";
import { Random } from "./random.js";

const PASSES = 4;

function greatestCommonDivisor(a: number, b: number): number {
  return b === 0 ? a : greatestCommonDivisor(b, a % b);
}

/** A stride near the golden section that shares no factor with `levels`, and so reaches every level. */
function spreadingStride(levels: number): bigint {
  let stride = Math.round(levels * 0.381966);
  while (greatestCommonDivisor(levels, stride) !== 1) stride++;
  return BigInt(stride);
}

/**
 * Visits every point of a finite space once, in a shuffled order, without listing the points.
 * The result maps a stop's number to its point, and wraps round after the last.
 *
 * The number is written in mixed radix, a digit per parameter. Each pass then shifts every digit by a
 * hash of the digits before it. That can be undone digit by digit, so no two stops share a point.
 * A lone parameter has no other digits to mix with, so each digit is first spread by a stride.
 */
export function tourOf(space: Space, seed: string): (stop: number) => Point {
  const random = new Random(seed, "tour");
  const keys = Array.from({ length: PASSES }, () => random.below(2 ** 32));
  const { parameters, dimensions } = space;
  const strides = parameters.map(({ levels }) => spreadingStride(levels));
  return (stop) => {
    const point = new Float64Array(dimensions);
    let rest = stop;
    for (let i = 0; rest > 0 && i < dimensions; i++) {
      point[i] = Number((BigInt(rest) * strides[i]) % BigInt(parameters[i].levels));
      rest = Math.floor(rest / parameters[i].levels);
    }
    for (let pass = 0; pass < PASSES; pass++) {
      let hash = keys[pass];
      for (let turn = 0; turn < dimensions; turn++) {
        const i = pass % 2 === 0 ? turn : dimensions - 1 - turn;
        const { levels } = parameters[i];
        const shift = (scramble(hash + 1) >>> 12) * 2 ** 32 + scramble(hash + 2);
        point[i] = (point[i] + shift) % levels;
        hash = scramble(hash ^ scramble(point[i] % 2 ** 32));
      }
    }
    return space.settle(point);
  };
}
