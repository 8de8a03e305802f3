import { Random } from "../sampling/random.js";
import { settingError } from "../settings.js";
import type { Parameter } from "./parameter.js";

type Point = Float64Array;

interface Ruled {
  readonly parameters: readonly Parameter[];
  readonly dimensions: number;
  settle(point: Point): Point;
  allows(point: Point): boolean;
}

/** Parameters times points that are looked at. */
const MOST_WORK = 2 ** 20;
const MOST_POINTS = 2 ** 16;
const WITNESSES = 16;

export interface Census {
  /** The allowed points. Where there are too many to count, all points. */
  readonly size: number;
  /** A few allowed points. */
  readonly witnesses: readonly Point[];
}

/** What a space's rules leave of it. Throws if they seem to leave nothing. */
export function censusOf(space: Ruled, combinations: number): Census {
  const { parameters, dimensions } = space;
  const looks = Math.min(combinations, MOST_POINTS, Math.floor(MOST_WORK / dimensions));
  const isWhole = looks === combinations;
  const random = new Random("census");
  const witnesses: Point[] = [];
  let size = 0;
  for (let number = 0; number < looks && (isWhole || size < WITNESSES); number++) {
    let rest = number;
    const raw = Float64Array.from(parameters, ({ levels, codeAt, quantile }) => {
      if (!isWhole) return codeAt(quantile(random.uniform()));
      const code = rest % levels;
      rest = (rest - code) / levels;
      return code;
    });
    const point = space.settle(raw.slice());
    // Of the combinations that settle on one point, only the point itself is counted.
    if (!space.allows(point) || (isWhole && point.some((code, i) => code !== raw[i]))) continue;
    if (size++ < WITNESSES) witnesses.push(point);
  }
  if (size === 0) {
    throw settingError(
      "forbidden",
      `must leave some points, but forbids all ${looks} ${isWhole ? "of the space" : "that were drawn"}`,
    );
  }
  return { size: isWhole ? size : combinations, witnesses };
}
