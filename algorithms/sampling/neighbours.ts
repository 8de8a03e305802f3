import { clamp } from "../numerics/basics.js";
import { type Parameter, squaredGap } from "../space/parameter.js";
import type { Space } from "../space/space.js";
import type { Random } from "./random.js";

/** The position of the nearest value. */
export function snap(parameter: Parameter, position: number): number {
  return parameter.levels === Infinity
    ? clamp(position, 0, 1)
    : parameter.positionOf(parameter.codeAt(position));
}

/** Another value's position, about `radius` away if the values are ordered. */
function nudge(parameter: Parameter, position: number, radius: number, random: Random): number {
  const { levels } = parameter;
  if (!parameter.ordered) return (position + 1 + random.below(levels - 1)) % levels;
  const shift = radius * random.normal();
  const moved = snap(parameter, position + shift);
  if (moved !== position || levels === Infinity) return moved;
  const code = parameter.codeAt(position);
  const step = code === 0 || (shift > 0 && code < levels - 1) ? 1 : -1;
  return parameter.positionOf(clamp(code + step, 0, levels - 1));
}

/** Moves a few parameters of a point, by steps whose size ranges from fine to coarse. */
export function perturb(space: Space, positions: Float64Array, random: Random): Float64Array {
  const moved = positions.slice();
  // Unlike exp and log, a fractional power is rounded differently by different Node.js lines.
  const radius = 0.02 * Math.exp(3 * random.uniform());
  const changes = 1 + Math.floor(random.uniform() ** 2 * Math.min(space.dimensions, 12));
  for (let change = 0; change < changes; change++) {
    const i = random.below(space.dimensions);
    moved[i] = nudge(space.parameters[i], positions[i], radius, random);
  }
  return moved;
}

/** From 0 for equal positions to 1 for ones that are as far apart as can be. */
export function meanSquaredGap(a: Float64Array, b: Float64Array): number {
  let sum = 0;
  for (let i = 0; i < a.length; i++) sum += squaredGap(a[i], b[i]);
  return sum / a.length;
}
