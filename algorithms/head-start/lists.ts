// Reads the JSON of starting_points and earlier_results.
import type { TrialReport } from "../history/trial.js";
import { hintFor, quote } from "../input-error.js";
import { type NamedText, settingError } from "../settings.js";
import { isValue } from "../space/parameter.js";
import type { Point, Space } from "../space/space.js";

const MOST_ENTRIES = 10_000;

type Fields = Readonly<Record<string, unknown>>;

const isFields = (value: unknown): value is Fields =>
  typeof value === "object" && value !== null && !Array.isArray(value);

function readList(setting: string, text: string): Fields[] {
  let parsed: unknown;
  try {
    parsed = JSON.parse(text);
  } catch (error) {
    throw settingError(
      setting,
      `must be JSON, with double quotes around names: ${quote((error as Error).message)}`,
    );
  }
  const list: unknown[] = Array.isArray(parsed) ? parsed : [parsed];
  if (list.length > MOST_ENTRIES)
    throw settingError(setting, `may have ${MOST_ENTRIES} entries, got ${list.length}`);
  if (list.every(isFields)) return list;
  throw settingError(setting, `entry ${list.findIndex((entry) => !isFields(entry)) + 1} must be an object`);
}

const namedTexts = (fields: Fields): NamedText[] =>
  Object.entries(fields).map(([name, value]) => ({
    name,
    value: typeof value === "object" ? (value ? "[object]" : "null") : String(value),
  }));

/** Codes, with NaN for each parameter that is left out. */
export function readStartingPoints(text: string, space: Space): Point[] {
  return readList("starting_points", text).map((fields, entry) => {
    const refuse = (problem: string): never => {
      throw settingError("starting_points", `entry ${entry + 1}: ${problem}`);
    };
    const point = new Float64Array(space.dimensions).fill(Number.NaN);
    for (const { name, value } of namedTexts(fields)) {
      const index =
        space.indexOf(name) ??
        refuse(
          `${quote(name)} is not a parameter; ${hintFor(
            name,
            space.parameters.map((other) => other.name),
          )}`,
        );
      const parameter = space.parameters[index];
      point[index] = parameter.read(value);
      if (!isValue(parameter, point[index])) refuse(`${quote(value)} is not a value of ${quote(name)}`);
    }
    if (!point.some(Number.isNaN) && !space.allows(point)) refuse("it is forbidden");
    return point;
  });
}

export function readEarlierResults(text: string, objective: { readonly metric: string }): TrialReport[] {
  return readList("earlier_results", text).map(({ parameters, metrics, value }, entry) => {
    const measured = {
      ...(isFields(metrics) && metrics),
      ...(value !== undefined && { [objective.metric]: value }),
    };
    if (!isFields(parameters) || !Object.hasOwn(measured, objective.metric)) {
      throw settingError(
        "earlier_results",
        `entry ${entry + 1} must have "parameters", and a "value" or "metrics" with ${quote(objective.metric)}`,
      );
    }
    return {
      name: String(entry + 1),
      status: "ended",
      objectiveMetric: "",
      assignments: namedTexts(parameters),
      metrics: namedTexts(measured),
    };
  });
}
