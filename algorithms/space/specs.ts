// Short ways to write a parameter in code.
import type { Distribution, ParameterSpec } from "./parameter.js";

const BLANK = { min: "", max: "", step: "", list: [], distribution: "uniform" } as const;

export function doubleSpec(
  name: string,
  min: number,
  max: number,
  distribution: Distribution = "uniform",
): ParameterSpec {
  return { ...BLANK, name, type: "double", min: String(min), max: String(max), distribution };
}

export function intSpec(
  name: string,
  min: number,
  max: number,
  distribution: Distribution = "uniform",
): ParameterSpec {
  return { ...doubleSpec(name, min, max, distribution), type: "int" };
}

export function listSpec(name: string, entries: readonly string[] | readonly number[]): ParameterSpec {
  return {
    ...BLANK,
    name,
    type: typeof entries[0] === "number" ? "discrete" : "categorical",
    list: entries.map(String),
  };
}
