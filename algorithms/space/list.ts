import { readNumber } from "../number-text.js";
import { clamp } from "../numerics/basics.js";
import { type Parameter, type ParameterSpec, parameterError } from "./parameter.js";

/**
 * A discrete or categorical parameter. A list of numbers is ordered, whichever type it has, and its
 * entries are placed by rank: that puts a geometric list on a log scale and an even one on a linear scale.
 */
export function listParameter(spec: ParameterSpec): Parameter {
  const entries = [...new Set(spec.list)];
  if (entries.length === 0) {
    throw parameterError(
      spec,
      "feasibleSpace.list",
      `a ${spec.type} parameter needs at least one entry, got none`,
    );
  }
  const numbers = new Map(entries.map((entry) => [entry, readNumber(entry)]));
  const numberOf = (entry: string): number => numbers.get(entry) ?? Number.NaN;
  const ordered = entries.every((entry) => !Number.isNaN(numberOf(entry)));
  if (ordered) entries.sort((a, b) => numberOf(a) - numberOf(b));

  // Another service may have respelt a number, as "1e-05" for "0.00001".
  const codes = new Map<string | number, number>();
  entries.forEach((entry, code) => {
    codes.set(entry, code);
    if (!Number.isNaN(numberOf(entry))) codes.set(numberOf(entry), code);
  });

  const levels = entries.length;
  return {
    name: spec.name,
    spec,
    levels,
    ordered,
    read: (text) => codes.get(text) ?? codes.get(readNumber(text)) ?? Number.NaN,
    write: (code) => entries[code],
    positionOf: (code) => (ordered ? (code + 0.5) / levels : code),
    codeAt: (position) => clamp(Math.floor(ordered ? position * levels : position), 0, levels - 1),
    quantile: (share) => (ordered ? share : Math.floor(share * levels)),
  };
}
