// Between a program's values and the text that algorithms read.
import type { NamedText } from "../algorithms/settings.js";
import { type Distribution, type ParameterSpec, parameterError } from "../algorithms/space/parameter.js";
import { doubleSpec, listSpec } from "../algorithms/space/specs.js";
import { DISTRIBUTIONS } from "../services/wire/spec.js";

type Choice = string | number | boolean;
interface Bounds {
  readonly min: number;
  readonly max: number;
  readonly step?: number;
  readonly integer?: boolean;
  readonly distribution?: Distribution;
}

const isList = (values: Bounds | readonly Choice[]): values is readonly Choice[] => Array.isArray(values);

export function specOf(name: string, values: Bounds | readonly Choice[]): ParameterSpec {
  if (isList(values)) return listSpec(name, values.map(String));
  const { min, max, step, integer, distribution = "uniform" } = values;
  if (!DISTRIBUTIONS.includes(distribution)) {
    throw parameterError(
      { name },
      "distribution",
      `must be uniform, logUniform, normal or logNormal, got "${distribution}"`,
    );
  }
  return {
    ...doubleSpec(name, min, max, distribution),
    type: integer ? "int" : "double",
    step: String(step ?? ""),
  };
}

export function readValue(values: Bounds | readonly Choice[], text: string): Choice {
  return (isList(values) ? values.find((choice) => String(choice) === text) : undefined) ?? Number(text);
}

export function settingTexts(settings: Readonly<Record<string, string | number | object>>): NamedText[] {
  return Object.entries(settings)
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => ({
      name,
      value: typeof value === "object" ? JSON.stringify(value) : String(value),
    }));
}
