import { InputError, quote } from "../input-error.js";
import { limits } from "../limits.js";
import type { NamedText } from "../settings.js";
import { censusOf, type Rules } from "./census.js";
import { listParameter } from "./list.js";
import type { Parameter, ParameterSpec } from "./parameter.js";
import { rangeParameter } from "./range.js";

/** One code per parameter. */
export type Point = Float64Array;

export type RulesFor = (parameters: readonly Parameter[]) => Rules;

export class Space {
  readonly parameters: readonly Parameter[];
  readonly dimensions: number;
  /** The number of allowed points: exact up to 2⁵³, Infinity if a parameter is continuous, and with rules perhaps too high. */
  readonly size: number;
  /** With rules, a few points that they allow. Otherwise none. */
  readonly witnesses: readonly Point[];
  private readonly indexByName: ReadonlyMap<string, number>;
  private readonly rulesFor: RulesFor | undefined;
  private readonly rules: Rules | undefined;

  constructor(parameters: readonly Parameter[], rulesFor?: RulesFor) {
    this.parameters = parameters;
    this.dimensions = parameters.length;
    this.indexByName = new Map(parameters.map(({ name }, index) => [name, index]));
    this.rulesFor = rulesFor;
    this.rules = rulesFor?.(parameters);
    const size = parameters.reduce((product, { levels }) => product * levels, 1);
    ({ size: this.size, witnesses: this.witnesses } = this.rules
      ? censusOf(parameters, this.rules, size)
      : { size, witnesses: [] });
  }

  /** Other parameters under the same rules. */
  over(parameters: readonly Parameter[]): Space {
    return new Space(parameters, this.rulesFor);
  }

  allows(point: Point): boolean {
    return this.rules?.allows(point) ?? true;
  }

  /** Gives the point's inactive parameters their fixed values, in place. */
  settle(point: Point): Point {
    this.rules?.settle(point);
    return point;
  }

  /** The same for a model's candidate, so that a change in an inactive parameter does not look like news. */
  settlePositions(positions: Float64Array): Float64Array {
    return this.rules ? this.positionsInto(positions, this.pointAt(positions), 0) : positions;
  }

  indexOf(name: string): number | undefined {
    return this.indexByName.get(name);
  }

  /** The point that the assignments spell, or the reason why they spell none. */
  read(assignments: readonly NamedText[]): Point | string {
    const point = new Float64Array(this.dimensions).fill(Number.NaN);
    for (const { name, value } of assignments) {
      const index = this.indexOf(name);
      if (index === undefined) return `it assigns ${quote(name)}, which is not a parameter`;
      if (!Number.isNaN(point[index])) return `it assigns ${quote(name)} twice`;
      point[index] = this.parameters[index].read(value);
      if (Number.isNaN(point[index]))
        return `its ${quote(name)} is ${quote(value)}, which is outside the space`;
    }
    if (assignments.length === this.dimensions)
      return this.allows(point) ? this.settle(point) : "it is forbidden";
    return `it does not assign ${quote(this.parameters[point.findIndex(Number.isNaN)].name)}`;
  }

  write(point: Point): NamedText[] {
    return this.parameters.map((parameter, index) => ({
      name: parameter.name,
      value: parameter.write(point[index]),
    }));
  }

  pointAt(positions: ArrayLike<number>): Point {
    const point = new Float64Array(this.dimensions);
    for (let index = 0; index < point.length; index++)
      point[index] = this.parameters[index].codeAt(positions[index]);
    return this.settle(point);
  }

  positionsOf(point: Point): Float64Array {
    return this.positionsInto(new Float64Array(this.dimensions), point, 0);
  }

  /** The same for point number `row` of many, with no new array: making one costs more than filling it. */
  positionsInto(positions: Float64Array, codes: Float64Array, row: number): Float64Array {
    const { parameters, dimensions } = this;
    for (let i = 0; i < dimensions; i++) positions[i] = parameters[i].positionOf(codes[row * dimensions + i]);
    return positions;
  }
}

export function parseSpace(specs: readonly ParameterSpec[]): Space {
  if (specs.length === 0 || specs.length > limits.parameters) {
    throw new InputError(
      "parameters",
      `must have from 1 to ${limits.parameters} entries, got ${specs.length}`,
    );
  }
  const entries = specs.reduce((sum, { list }) => sum + list.length, 0);
  if (entries > limits.listEntries) {
    throw new InputError("parameters", `may have ${limits.listEntries} list entries in all, got ${entries}`);
  }
  const names = new Set<string>();
  for (const [index, { name }] of specs.entries()) {
    const field = `parameters[${index}].name`;
    if (name.trim() === "") throw new InputError(field, `must not be empty, got ${quote(name)}`);
    if (names.has(name)) throw new InputError(field, `must be unique, got ${quote(name)} twice`);
    names.add(name);
  }
  return new Space(
    specs.map((spec) =>
      spec.type === "int" || spec.type === "double" ? rangeParameter(spec) : listParameter(spec),
    ),
  );
}
