import type { Ask, Search } from "../algorithm.js";
import type { Objective } from "../experiment.js";
import { History } from "../history/history.js";
import { type Outcome, RUNNING, TrialTable } from "../history/table.js";
import { readTrial } from "../history/trial.js";
import { quote } from "../input-error.js";
import { Batch } from "../sampling/batch.js";
import { Random } from "../sampling/random.js";
import { settingError } from "../settings.js";
import type { Point, Space } from "../space/space.js";
import { readEarlierResults, readStartingPoints } from "./lists.js";

export interface HeadStart {
  readonly starting_points?: string;
  readonly earlier_results?: string;
  readonly resource_name?: string;
}

interface Trial {
  readonly point: Point;
  readonly outcome: Outcome;
}

const COMPLETIONS = 64;

function extended(history: History, trials: readonly Trial[]): History {
  if (trials.length === 0) return history;
  const table = history.table.emptyLike(history.table.size + trials.length);
  table.copyRows(history.table, 0, history.table.size);
  for (const { point, outcome } of trials) table.add(point, outcome);
  return new History(table);
}

function usableResults(
  text: string,
  { space, metrics }: Search,
  objective: Objective,
  warn: (message: string) => void,
): Trial[] {
  const read = readEarlierResults(text, objective).map((report) => {
    const missing = metrics?.find((metric) => !report.metrics.some(({ name }) => name === metric));
    return missing === undefined
      ? readTrial(space, objective, report, metrics)
      : `its "metrics" lack ${quote(missing)}`;
  });
  const usable = read.filter((trial) => typeof trial !== "string");
  const first = read.findIndex((trial) => typeof trial === "string");
  if (first < 0) return usable;
  const error = settingError(
    "earlier_results",
    `${read.length - usable.length} of ${read.length} entries do not fit the experiment, such as entry ${first + 1}: ${read[first]}`,
  );
  // Ranges often change between runs, so some may be lost. If none fits, it is a mistake.
  if (usable.length === 0) throw error;
  warn(error.message);
  return usable;
}

/** Draws what a starting point leaves out. Undefined if that gives no untried point. */
function complete(given: Point, space: Space, batch: Batch, random: Random): Point | undefined {
  let fallback: Point | undefined;
  for (let attempt = 0; attempt < (given.some(Number.isNaN) ? COMPLETIONS : 1); attempt++) {
    const point = given.map((code, i) => {
      const { codeAt, quantile } = space.parameters[i];
      return Number.isNaN(code) ? codeAt(quantile(random.uniform())) : code;
    });
    // A draw must not switch off a parameter that the user set.
    const keepsGiven = (): boolean => given.every((code, i) => Number.isNaN(code) || code === point[i]);
    if (batch.isTried(space.settle(point))) continue;
    if (keepsGiven()) return point;
    fallback ??= point;
  }
  return fallback;
}

/** Puts the user's points first, and shows earlier results to the search as if they were its first trials. */
export function withHeadStart(
  search: Search,
  settings: HeadStart,
  objective: Objective,
  warn: (message: string) => void,
): Search {
  const { starting_points, earlier_results, resource_name = "" } = settings;
  if (starting_points === undefined && earlier_results === undefined) return search;
  const { space } = search;
  const earlier =
    earlier_results === undefined ? [] : usableResults(earlier_results, search, objective, warn);
  const starts = readStartingPoints(starting_points ?? "[]", space);
  const resource = space.indexOf(resource_name);
  for (const point of starts) {
    if (resource !== undefined && Number.isNaN(point[resource]))
      point[resource] = space.parameters[resource].codeAt(1);
  }

  const nothingTried = new Batch(space, new History(new TrialTable(space.dimensions, 0)));
  const lost = starts.findIndex((point) => !complete(point, space, nothingTried, new Random("check")));
  if (lost >= 0)
    throw settingError("starting_points", `entry ${lost + 1}: it is forbidden, however it is filled in`);

  const suggest = ({ history, count, issued, remaining, seed }: Ask): Point[] => {
    // An earlier result does not stop a starting point, since the user asked for that trial.
    const batch = new Batch(space, history);
    for (let number = issued; number < Math.min(issued + count, starts.length); number++) {
      const point = complete(starts[number], space, batch, new Random(seed, "starting point", number));
      if (point) batch.add(point);
    }
    const { points } = batch;
    const known = [...earlier, ...points.map((point) => ({ point, outcome: RUNNING }))];
    const rest = search.suggest({
      history: extended(history, known),
      count: count - points.length,
      issued: issued + known.length,
      remaining: remaining - points.length,
      seed,
    });
    // Once earlier results use up the space, their points come before a repeat of this experiment's own.
    for (const point of rest)
      batch.add(batch.isTried(point) ? batch.draw(new Random(seed, "rerun", issued + points.length)) : point);
    return points;
  };
  return { ...search, suggest };
}
