import { fieldName, InputError } from "../input-error.js";

export type ParameterType = "double" | "int" | "discrete" | "categorical";
export type Distribution = "uniform" | "logUniform" | "normal" | "logNormal";

/** A parameter as the user wrote it. An absent field is empty. */
export interface ParameterSpec {
  readonly name: string;
  readonly type: ParameterType;
  readonly min: string;
  readonly max: string;
  readonly step: string;
  readonly list: readonly string[];
  readonly distribution: Distribution;
}

/**
 * A value has three forms.
 * - Its text goes on the wire.
 * - Its code identifies it: the index of a step or list entry, or the number itself if continuous.
 * - Its position is what models see: from 0 to 1 on the parameter's own scale if the values are
 *   ordered, and the index if they are not. So min(δ², 1) is the squared distance for both.
 */
export interface Parameter {
  readonly name: string;
  readonly spec: ParameterSpec;
  /** The number of values; Infinity if continuous. */
  readonly levels: number;
  readonly ordered: boolean;
  /** The bell, in positions, of a normal or log-normal distribution. */
  readonly bell?: { readonly mean: number; readonly stdDev: number };
  /** NaN for text outside the space. A number between two steps gets a fractional code. */
  read(text: string): number;
  write(code: number): string;
  positionOf(code: number): number;
  /** The nearest value's code. */
  codeAt(position: number): number;
  /** The inverse distribution function: a uniform `share` in [0, 1) gives a position as the user asked. */
  quantile(share: number): number;
}

/** False for the code of text outside the space, or of a number between two steps. */
export function isValue({ levels }: Parameter, code: number): boolean {
  return levels === Infinity ? !Number.isNaN(code) : Number.isInteger(code);
}

/** The squared distance of two positions, whether the values are ordered or not. */
export function squaredGap(a: number, b: number): number {
  return Math.min((a - b) ** 2, 1);
}

export function parameterError(
  spec: Pick<ParameterSpec, "name">,
  field: string,
  problem: string,
): InputError {
  return new InputError(`parameters[${fieldName(spec.name)}].${field}`, problem);
}
