import { all, create } from "mathjs";
import { expect } from "vitest";

const { bignumber } = create(all, { precision: 700 });

export const distinctCount = (points) => new Set(points.map((point) => JSON.stringify(point))).size;

/** Every parameter is assigned, within its bounds, on its step and in its type's spelling. */
export function expectInSpace(parameters, point, exempt = undefined) {
  expect(Object.keys(point).sort()).toEqual(parameters.map(({ name }) => name).sort());
  for (const { name, parameterType, feasibleSpace } of parameters) {
    if (name === exempt) continue;
    const { min, max, step, list } = feasibleSpace;
    const label = `${name} = ${point[name]} in ${JSON.stringify(feasibleSpace)}`;
    if (list) {
      expect(list, label).toContain(point[name]);
      continue;
    }
    const value = bignumber(point[name]);
    expect(value.gte(min) && value.lte(max), label).toBe(true);
    if (parameterType === "int") expect(point[name], label).toMatch(/^(0|-?[1-9]\d*)$/);
    if (step) expect(value.minus(min).mod(step).isZero(), label).toBe(true);
  }
}

export function spaceSize(parameters) {
  return parameters.reduce((size, { parameterType, feasibleSpace: { min, max, step, list } }) => {
    if (list) return size * new Set(list).size;
    const span = bignumber(max).minus(min);
    if (!step && parameterType === "double") return span.isZero() ? size : Infinity;
    return size * (span.divToInt(step ?? 1).toNumber() + 1);
  }, 1);
}
