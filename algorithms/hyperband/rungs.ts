import { History } from "../history/history.js";
import { TrialTable } from "../history/table.js";
import type { Point } from "../space/space.js";

/** A history split by budget. Points here are configurations: they lack the resource parameter. */
export interface Rungs {
  readonly byRung: readonly History[];
  readonly all: History;
}

export function splitByRung(history: History, resourceIndex: number, rungCount: number): Rungs {
  const { table } = history;
  const dimensions = table.dimensions - 1;
  const rungOf = (row: number): number => table.codes[row * table.dimensions + resourceIndex];
  const sizes = new Array<number>(rungCount).fill(0);
  for (let row = 0; row < table.size; row++) sizes[rungOf(row)]++;

  const tables = sizes.map((size) => new TrialTable(dimensions, size));
  const all = new TrialTable(dimensions, table.size);
  const configuration = new Float64Array(dimensions);
  for (let row = 0; row < table.size; row++) {
    for (let i = 0; i < dimensions; i++) {
      configuration[i] = table.codes[row * table.dimensions + (i < resourceIndex ? i : i + 1)];
    }
    tables[rungOf(row)].copy(all, all.add(configuration, table.outcome(row)));
  }
  return { byRung: tables.map((rung) => new History(rung)), all: new History(all) };
}

export function atRung(configuration: Point, resourceIndex: number, rung: number): Point {
  const point = new Float64Array(configuration.length + 1);
  point.set(configuration.subarray(0, resourceIndex));
  point[resourceIndex] = rung;
  point.set(configuration.subarray(resourceIndex), resourceIndex + 1);
  return point;
}
