import { clamp } from "../numerics/basics.js";
import type { Random } from "../sampling/random.js";
import type { Parameter } from "../space/parameter.js";
import type { Point, Space } from "../space/space.js";

/** The paper's factors are 1 − 0.2 and 1 + 0.2. */
const NUDGE = 0.2;

/** How far, in positions, scaling the value moves it in this direction. */
function scalingDistance(parameter: Parameter, code: number, direction: number): number {
  const value = Number(parameter.write(code));
  const scaled = parameter.read(String(value + direction * NUDGE * Math.abs(value)));
  // No factor moves a zero. In a narrow range, such as 0.9 to 0.99, each would jump to a bound.
  if (value === 0 || Number.isNaN(scaled)) return NUDGE;
  return Math.min(Math.abs(parameter.positionOf(scaled) - parameter.positionOf(code)), NUDGE);
}

/** The position of a value a little above or below this one. Unordered values have no such neighbour. */
function nudge(parameter: Parameter, code: number, direction: number): number {
  const { ordered, levels, spec } = parameter;
  const position = parameter.positionOf(code);
  if (!ordered) return position;
  const next = levels === Infinity ? position : parameter.positionOf(clamp(code + direction, 0, levels - 1));
  if (spec.type !== "int" && spec.type !== "double") return next;
  // At least one step, or rounding would hold a small integer in place for ever.
  const distance = Math.max(scalingDistance(parameter, code, direction), Math.abs(next - position));
  return clamp(position + direction * distance, 0, 1);
}

/** A variation of a strong member's point. */
export function explore(space: Space, point: Point, resampleProbability: number, random: Random): Point {
  return space.pointAt(
    space.parameters.map((parameter, i) =>
      random.uniform() < resampleProbability
        ? parameter.quantile(random.uniform())
        : nudge(parameter, point[i], random.uniform() < 0.5 ? -1 : 1),
    ),
  );
}
