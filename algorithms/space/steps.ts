import { Decimal } from "decimal.js";
import { readNumber } from "../number-text.js";
import { clamp } from "../numerics/basics.js";
import { type Parameter, type ParameterSpec, parameterError } from "./parameter.js";
import { isLogarithmic, makeScale } from "./scale.js";

// Enough digits for an exact sum of any two numbers that readNumber accepts.
export const Exact: Decimal.Constructor = Decimal.clone({ precision: 1200 });

// Codes are doubles. With more steps than this, only every tenth, hundredth, … is used.
const MOST_LEVELS = 2 ** 50;
// Up to this many steps from zero, doubles find the index of a value to well within the tolerance.
const FLOAT_REACH = 1e8;
const TOLERANCE = 1e-6;

export interface Steps {
  readonly min: Decimal;
  readonly max: Decimal;
  readonly step: Decimal;
}

/** The values min + k·step, up to max, in exact decimal arithmetic. */
export function steppedParameter(spec: ParameterSpec, { min, max, step: givenStep }: Steps): Parameter {
  let step = givenStep;
  const span = max.minus(min);
  while (span.gt(step.times(MOST_LEVELS))) step = step.times(10);
  const last = span.divToInt(step).toNumber();

  if (
    Number.isNaN(readNumber(Exact.max(max.abs(), min.abs()).neg().toFixed(Math.max(min.dp(), step.dp()))))
  ) {
    throw parameterError(
      spec,
      "feasibleSpace",
      "min, max and step must give values of at most 400 characters",
    );
  }

  const [low, high, stride] = [min.toNumber(), max.toNumber(), step.toNumber()];
  const top = min.plus(step.times(last)).toNumber();
  // Half a step at each end gives the end values their fair share of draws.
  const lowEdge = Math.max(low - stride / 2, isLogarithmic(spec.distribution) ? low / 2 : -Number.MAX_VALUE);
  const highEdge = Math.min(top + stride / 2, Number.MAX_VALUE);
  const scale = makeScale(spec.distribution, { low, high }, { low: lowEdge, high: highEdge });
  const floatsSuffice = Math.max(-low, high) / stride < FLOAT_REACH && Number.isFinite(high - low);
  // Doubles cannot tell apart the steps of a narrow range far from zero, but on it every scale is linear.
  const narrow = (top - low) * FLOAT_REACH < Math.abs(low);
  const byIndex = narrow || !isLogarithmic(spec.distribution);

  return {
    name: spec.name,
    spec,
    levels: last + 1,
    ordered: true,
    bell: scale.bell,
    quantile: scale.quantile,
    read(text: string): number {
      const value = readNumber(text);
      if (Number.isNaN(value)) return value;
      const index = floatsSuffice
        ? (value - low) / stride
        : new Exact(text.trim()).minus(min).div(step).toNumber();
      const nearest = Math.round(index);
      // Adding 0 turns -0 into 0, so that equal points have equal bits.
      if (Math.abs(index - nearest) < TOLERANCE && nearest >= 0 && nearest <= last) return nearest + 0;
      return value >= low && value <= high && !Number.isInteger(index) ? index : Number.NaN;
    },
    write: (code) => min.plus(step.times(code)).toFixed(),
    positionOf: (code) => (byIndex ? (code + 0.5) / (last + 1) : scale.positionOf(low + code * stride)),
    codeAt(position: number): number {
      const index = byIndex ? position * (last + 1) : (scale.valueAt(position) - low) / stride + 0.5;
      return clamp(Math.floor(index), 0, last);
    },
  };
}
