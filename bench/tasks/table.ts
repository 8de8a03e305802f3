import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { quote } from "../../algorithms/input-error.js";
import { readNumber } from "../../algorithms/number-text.js";
import { isLogarithmic } from "../../algorithms/space/scale.js";
import { type Point, parseSpace, type Space } from "../../algorithms/space/space.js";
import { UsageError } from "../../services/runtime/command-line.js";
import { type Description, inFile, readCells, readDescription, tablePath } from "./table-file.js";
import { type Evaluate, FAILURE, type Task } from "./task.js";

const ROUNDING = 1e-3;

interface Row {
  readonly point: Point;
  readonly value: number;
  /** The repeats, or the steps of a curve. */
  readonly series: readonly number[];
}

function readRows([header = [], ...lines]: string[][], space: Space, steps: number): Row[] {
  const columnOf = (name: string): number => {
    const column = header.includes(name)
      ? header.indexOf(name)
      : header.findIndex((title) => title.toLowerCase() === name.toLowerCase());
    if (column < 0)
      throw new Error(`has no column ${quote(name)}; its first line reads ${quote(header.join())}`);
    return column;
  };
  const columns = space.parameters.map(({ name }) => columnOf(name));
  const valueColumn = columnOf("value");
  const seriesColumns =
    steps > 1
      ? Array.from({ length: steps }, (_, i) => columnOf(`step_${i + 1}`))
      : header.flatMap((title, column) => (/^repeat_\d+$/i.test(title) ? [column] : []));
  if (lines.length === 0) throw new Error("has no rows");
  return lines.map((cells, index) => {
    const refuse = (column: number, rule: string): never => {
      throw new Error(
        `row ${index + 1}, column ${quote(header[column])}: must be ${rule}, got ${quote(cells[column])}`,
      );
    };
    const measure = (column: number): number => {
      const value = readNumber(cells[column]);
      return Number.isNaN(value) && !/^([+-]?(nan|inf|infinity))?$/i.test(cells[column])
        ? refuse(column, "a number, nan or empty")
        : value;
    };
    const point = Float64Array.from(columns, (column, i) => {
      const code = space.parameters[i].read(cells[column]);
      return Number.isNaN(code) ? refuse(column, "inside the feasible space") : code;
    });
    const present = seriesColumns.filter((column) => steps > 1 || cells[column] !== "");
    return { point, value: measure(valueColumn), series: present.map(measure) };
  });
}

function exactLookup(rows: readonly Row[]): (point: Point) => Row | undefined {
  const byPoint = new Map(rows.toReversed().map((row) => [row.point.join(), row]));
  return (point) => byPoint.get(point.join());
}

function nearestLookup(rows: readonly Row[], space: Space): (point: Point) => Row {
  // Unlike a model's positions, this scale ends exactly at min and max.
  const scales = space.parameters.map(({ spec, write, positionOf }) => {
    if (spec.list.length > 0) return positionOf;
    const warp = (text: string): number =>
      isLogarithmic(spec.distribution) ? Math.log(Number(text)) : Number(text);
    return (code: number) => (warp(write(code)) - warp(spec.min)) / (warp(spec.max) - warp(spec.min) || 1);
  });
  const scale = (point: Point): Float64Array => point.map((code, i) => scales[i](code));
  const scaled = rows.map((row) => scale(row.point));
  return (point) => {
    const x = scale(point);
    let [nearest, least] = [0, Infinity];
    for (let row = 0; row < scaled.length; row++) {
      const other = scaled[row];
      let squared = 0;
      for (let i = 0; i < x.length && squared < least; i++) squared += Math.min((x[i] - other[i]) ** 2, 1);
      if (squared < least) [nearest, least] = [row, squared];
    }
    return rows[nearest];
  };
}

function openTable(rows: readonly Row[], space: Space, description: Description): Evaluate {
  const { bestValue, medianValue, goal, fidelity } = description;
  const better = rows.findIndex(({ value }) => (value - bestValue) / (medianValue - bestValue) < -ROUNDING);
  if (better >= 0)
    throw new Error(
      `row ${better + 1} has the value ${rows[better].value}, better than the task's bestValue (${bestValue})`,
    );
  const find = description.lookup === "exact" ? exactLookup(rows) : nearestLookup(rows, space);
  const gapOf = (value: number): number => Math.max((value - bestValue) / (medianValue - bestValue), 0);
  return (point, budget, noise) => {
    const row = find(point);
    if (row === undefined) return FAILURE;
    const { series, value } = row;
    if (fidelity && fidelity.max > 1) {
      const seen = series.slice(0, budget).filter(Number.isFinite);
      const shown = goal === "minimize" ? Math.min(...seen) : Math.max(...seen);
      return seen.length > 0 ? { shown, gap: gapOf(shown) } : FAILURE;
    }
    const shown = series.length > 0 ? series[noise.below(series.length)] : value;
    return Number.isNaN(shown) ? FAILURE : { shown, gap: gapOf(value) };
  };
}

function tableTask(folder: string): Task {
  const [file, table] = [join(folder, "task.json"), tablePath(folder)];
  const description = readDescription(file);
  const { name, family, parameters, goal, bestValue, medianValue } = description;
  const space = inFile(file, () => parseSpace(parameters));
  if (goal === "minimize" ? medianValue <= bestValue : medianValue >= bestValue) {
    throw new UsageError(
      `${file}: medianValue: must be worse than bestValue (${bestValue}), got ${medianValue}`,
    );
  }
  const steps = description.fidelity?.max ?? 1;
  const revision = createHash("sha256")
    .update(JSON.stringify(description))
    .update(inFile(table, () => readFileSync(table)))
    .digest("hex");
  let evaluate: Evaluate | undefined;
  const load = (): Evaluate =>
    inFile(table, () => openTable(readRows(readCells(table), space, steps), space, description));
  return {
    name,
    family,
    source: "tables",
    revision: () => revision,
    parameters,
    direction: goal,
    steps,
    open: () => (evaluate ??= load()),
  };
}

/** The task in `folder`, or those in the folders just below it. */
export function tableTasks(folder: string): Task[] {
  const folders = [
    folder,
    ...inFile(folder, () =>
      readdirSync(folder)
        .sort()
        .map((name) => join(folder, name)),
    ),
  ];
  const tasks = folders.filter((path) => existsSync(join(path, "task.json"))).map(tableTask);
  if (tasks.length === 0) throw new UsageError(`${folder}: neither it nor a folder in it has a task.json`);
  return tasks;
}
