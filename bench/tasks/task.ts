import type { Objective } from "../../algorithms/experiment.js";
import type { Random } from "../../algorithms/sampling/random.js";
import type { ParameterSpec } from "../../algorithms/space/parameter.js";
import type { Point } from "../../algorithms/space/space.js";

/** A trial's result. Both are NaN if it failed. */
export interface Evaluation {
  /** The objective as the service sees it, noise included. */
  readonly shown: number;
  /** (true value − optimum) / (median − optimum). */
  readonly gap: number;
}

export const FAILURE: Evaluation = { shown: Number.NaN, gap: Number.NaN };

export type Evaluate = (point: Point, budget: number, noise: Random) => Evaluation;

export interface Task {
  readonly name: string;
  readonly family: string;
  readonly source: "formulas" | "tables";
  /** Changes whenever the task's results would, so that cached runs are not reused. */
  revision(): string;
  readonly parameters: readonly ParameterSpec[];
  readonly direction: Objective["direction"];
  /** The length of a full training, if the task has learning curves. Otherwise 1. */
  readonly steps: number;
  /** Loads the task. A formula's optimum lies elsewhere for each seed. */
  open(seed: number): Evaluate;
}

/** No choice of method or constant may rest on these families. They only confirm the result. */
const CONFIRMING_FAMILIES: readonly string[] = [
  "classic",
  "wide",
  "edge",
  "nb201",
  "nmt",
  "nmtcurve",
  "lora",
];

export function groupOf({ source, steps }: Task): string {
  return steps > 1 ? "curves" : source;
}

export const partOf = ({ family }: Task): string =>
  CONFIRMING_FAMILIES.includes(family) ? "confirming" : "tuning";
