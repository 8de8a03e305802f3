import { Random } from "../sampling/random.js";
import { settingError } from "../settings.js";
import type { Parameter } from "./parameter.js";

type Point = Float64Array;

export interface Rules {
  /** The parameters' indices, each after those that its condition names. */
  readonly order: readonly number[];
  isActive(point: Point, index: number): boolean;
  /** Gives each inactive parameter its fixed value. */
  settle(point: Point): void;
  allows(point: Point): boolean;
}

export interface Census {
  /** The allowed points. Where there are too many to count, all combinations. */
  readonly size: number;
  /** A few allowed points. */
  readonly witnesses: readonly Point[];
}

/** Parameters times points that are looked at. */
const MOST_WORK = 2 ** 20;
const MOST_POINTS = 2 ** 16;
const WITNESSES = 16;

/** Visits each distinct point, giving an inactive parameter one value. False if there are over `most`. */
function visitAll(
  parameters: readonly Parameter[],
  rules: Rules,
  most: number,
  visit: (point: Point) => void,
): boolean {
  const point = Float64Array.from(parameters, ({ codeAt }) => codeAt(0));
  let visited = 0;
  const descend = (depth: number, least: number): boolean => {
    if (depth === point.length) {
      visit(point);
      return ++visited <= most;
    }
    const index = rules.order[depth];
    if (!rules.isActive(point, index)) return descend(depth + 1, least);
    const { levels } = parameters[index];
    // A branch that is this large on its own need not be walked.
    if (least * levels > most) return false;
    for (point[index] = 0; descend(depth + 1, least * levels); point[index]++) {
      if (point[index] === levels - 1) return true;
    }
    return false;
  };
  return descend(0, 1);
}

/** What the rules leave of a space. Throws if they seem to leave nothing. */
export function censusOf(parameters: readonly Parameter[], rules: Rules, combinations: number): Census {
  const looks = Math.min(MOST_POINTS, Math.floor(MOST_WORK / parameters.length));
  const witnesses: Point[] = [];
  let size = 0;
  const count = (point: Point): void => {
    if (rules.allows(point) && size++ < WITNESSES) rules.settle(witnesses[witnesses.push(point.slice()) - 1]);
  };
  const isWhole = visitAll(parameters, rules, looks, count);
  const random = new Random("census");
  for (let draw = 0; !isWhole && draw < looks && size < WITNESSES; draw++) {
    count(Float64Array.from(parameters, ({ codeAt, quantile }) => codeAt(quantile(random.uniform()))));
  }
  if (size > 0) return { size: isWhole ? size : combinations, witnesses };
  throw settingError(
    "forbidden",
    `must leave some points, but forbids all ${isWhole ? "of them" : `${looks} that were drawn`}`,
  );
}
