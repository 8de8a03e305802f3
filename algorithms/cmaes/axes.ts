import { clamp } from "../numerics/basics.js";
import type { Parameter } from "../space/parameter.js";

// The Gaussian is unbounded, and positions run from 0 to 1. These functions lead from one to the other.

const BEND = 0.05;

/**
 * A continuous axis is mirrored just outside each bound, and bent into a parabola near it. An optimum on
 * a bound is then a smooth minimum, and draws do not pile up on one value as clipped ones would.
 */
export function positionAt({ levels }: Parameter, coordinate: number): number {
  if (levels < Infinity) return clamp(coordinate, 0, 1);
  const period = 2 + 4 * BEND;
  const fromMirror = Math.abs(coordinate + BEND - period * Math.round((coordinate + BEND) / period));
  const folded = fromMirror - BEND;
  if (folded < BEND) return (fromMirror * fromMirror) / (4 * BEND);
  return folded > 1 - BEND ? 1 - (1 + BEND - folded) ** 2 / (4 * BEND) : folded;
}

/** An inverse of `positionAt`. */
export function coordinateOf({ levels }: Parameter, position: number): number {
  if (levels < Infinity) return position;
  if (position < BEND) return Math.sqrt(4 * BEND * position) - BEND;
  return position > 1 - BEND ? 1 + BEND - Math.sqrt(4 * BEND * (1 - position)) : position;
}

/** Beyond a stepped axis's end values all draws score alike, so a mean there would never come back. */
export function confine({ levels, positionOf }: Parameter, coordinate: number): number {
  return levels < Infinity ? clamp(coordinate, positionOf(0), positionOf(levels - 1)) : coordinate;
}

/** The distance between neighbouring values near a coordinate; 0 on a continuous axis. */
export function spacingAt({ levels, codeAt, positionOf }: Parameter, coordinate: number): number {
  if (levels === Infinity) return 0;
  const code = Math.min(codeAt(coordinate), levels - 2);
  return positionOf(code + 1) - positionOf(code);
}
