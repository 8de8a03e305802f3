import type { Decimal } from "decimal.js";
import { quote } from "../input-error.js";
import { readNumber } from "../number-text.js";
import { clamp } from "../numerics/basics.js";
import { type Parameter, type ParameterSpec, parameterError } from "./parameter.js";
import { isLogarithmic, makeScale } from "./scale.js";
import { Exact, steppedParameter } from "./steps.js";

/** An int or double parameter. */
export function rangeParameter(spec: ParameterSpec): Parameter {
  const min = readField(spec, "min");
  const max = readField(spec, "max");
  if (min.gt(max)) {
    throw parameterError(
      spec,
      "feasibleSpace.min",
      `must be at most max (${quote(spec.max)}), got ${quote(spec.min)}`,
    );
  }
  if (isLogarithmic(spec.distribution) && min.lte(0)) {
    const problem = `must be above 0 for the ${spec.distribution} distribution, got ${quote(spec.min)}`;
    throw parameterError(spec, "feasibleSpace.min", problem);
  }
  if (spec.step.trim() === "") {
    const continuous = spec.type === "double" && min.toNumber() < max.toNumber();
    return continuous
      ? continuousParameter(spec, min.toNumber(), max.toNumber())
      : steppedParameter(spec, { min, max, step: new Exact(1) });
  }
  const step = readField(spec, "step");
  if (step.lte(0))
    throw parameterError(spec, "feasibleSpace.step", `must be above 0, got ${quote(spec.step)}`);
  return steppedParameter(spec, { min, max, step });
}

function readField(spec: ParameterSpec, field: "min" | "max" | "step"): Decimal {
  const text = spec[field].trim();
  const refuse = (rule: string): never => {
    throw parameterError(spec, `feasibleSpace.${field}`, `must be ${rule}, got ${quote(spec[field])}`);
  };
  const rounded = readNumber(text);
  if (Number.isNaN(rounded)) refuse("a finite decimal number");
  const exact = new Exact(text);
  if (Math.abs(rounded) < 1e-300 && !exact.isZero()) refuse("0, or at least 1e-300 in size");
  if (spec.type === "int" && !exact.isInteger()) refuse("a whole number for an int parameter");
  return exact;
}

function continuousParameter(spec: ParameterSpec, low: number, high: number): Parameter {
  const scale = makeScale(spec.distribution, { low, high }, { low, high });
  return {
    name: spec.name,
    spec,
    levels: Infinity,
    ordered: true,
    bell: scale.bell,
    quantile: scale.quantile,
    read(text: string): number {
      const value = readNumber(text);
      // Adding 0 turns -0 into 0, so that equal points have equal bits.
      return value >= low && value <= high ? value + 0 : Number.NaN;
    },
    write: String,
    positionOf: scale.positionOf,
    codeAt(position: number): number {
      // The ends are given as written, without the rounding of a logarithm and back.
      if (position <= 0) return low + 0;
      return (position >= 1 ? high : clamp(scale.valueAt(position), low, high)) + 0;
    },
  };
}
