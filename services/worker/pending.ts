// Katib leaves some trials out of its requests: those not yet created, and those that ended with no metric.
// A stored setting therefore lists the points handed out and not yet seen to end, so that none is offered
// again. Its format is a promise: JSON, [[number, value, value, …], …], with values in parameter order.
import { History } from "../../algorithms/history/history.js";
import { FAILED, RUNNING, TrialState } from "../../algorithms/history/table.js";
import type { Point, Space } from "../../algorithms/space/space.js";

export const PENDING_SETTING = "dowser_pending";

// Assignments and stored settings share one Kubernetes object of about 1.5 MiB.
const MOST_CHARACTERS = 65_536;
/** In a space of so few points, one whose trial was deleted would soon come up again. So ended points stay too. */
const SMALL_SPACE = 256;

export interface PendingPoint {
  /** Its place among the experiment's suggestions, from 0. */
  readonly number: number;
  /** The point's text, where it is at hand. */
  readonly values?: readonly string[];
  readonly point: Point;
}

function readEntry(space: Space, entry: unknown): PendingPoint | undefined {
  if (!Array.isArray(entry) || entry.length !== space.dimensions + 1) return undefined;
  const [number, ...values] = entry;
  if (!Number.isInteger(number) || number < 0 || number >= 2 ** 31) return undefined;
  if (!values.every((value) => typeof value === "string")) return undefined;
  const point = space.read(space.parameters.map(({ name }, i) => ({ name, value: values[i] })));
  return typeof point === "string" ? undefined : { number, values, point };
}

/** Gives undefined for text that this service did not write for this space. */
export function readPending(space: Space, text: string): PendingPoint[] | undefined {
  try {
    const entries: unknown = text.length > MOST_CHARACTERS ? undefined : JSON.parse(text);
    const points = Array.isArray(entries) ? entries.map((entry) => readEntry(space, entry)) : undefined;
    return points?.every((point) => point !== undefined) ? points : undefined;
  } catch {
    return undefined;
  }
}

/** Keeps the newest points that fit. */
export function writePending(space: Space, points: readonly PendingPoint[]): string {
  const entries: string[] = [];
  let length = 1;
  for (const { number, point, values } of points.toReversed()) {
    const entry = JSON.stringify([number, ...(values ?? space.write(point).map(({ value }) => value))]);
    length += entry.length + 1;
    if (length > MOST_CHARACTERS) break;
    entries.push(entry);
  }
  return `[${entries.reverse().join(",")}]`;
}

/**
 * Adds the points that the request hides to its history, whose table must have room for them. One of the
 * newest may be about to start, and counts as running. An older one has ended with no result.
 */
export function reconcilePending(
  listed: History,
  pending: readonly PendingPoint[],
  { issued, parallelTrials, spaceSize }: { issued: number; parallelTrials: number; spaceSize: number },
): { history: History; stillPending: PendingPoint[] } {
  const { table } = listed;
  // When Katib deletes its newest trials the total falls, and their points are free again.
  const stillPending = pending.filter(
    ({ number, point }) =>
      number < issued &&
      (spaceSize <= SMALL_SPACE ||
        listed.rowsOf(point).every((row) => table.states[row] === TrialState.running)),
  );
  const hidden = stillPending.filter(({ point }) => !listed.has(point));
  for (const { number, point } of hidden)
    table.add(point, number > issued - parallelTrials ? RUNNING : FAILED);
  return { history: hidden.length > 0 ? new History(table) : listed, stillPending };
}
