import { clamp } from "../../algorithms/numerics/basics.js";
import type { Metrics, TradeoffTask } from "./tasks.js";

type Pair = readonly [number, number];

const SCAN = 20_000;
/** Keeps the logarithm finite once the optimum is found. */
const FLOOR = 0.001;
/** The reference point lies this share of the true front's span beyond its worst values. */
const MARGIN = 0.1;

/** The points that no other dominates, by their first value. */
function staircase(points: readonly Pair[]): Pair[] {
  const front: Pair[] = [];
  for (const point of points.toSorted((a, b) => a[0] - b[0] || a[1] - b[1])) {
    if (point[1] < (front.at(-1)?.[1] ?? Infinity)) front.push(point);
  }
  return front;
}

/** The area below `reference` that the points dominate. */
export function hypervolume(points: readonly Pair[], [right, top]: Pair): number {
  const front = staircase(points.filter(([x, y]) => x < right && y < top));
  return front.reduce((area, [x, y], i) => area + ((front[i + 1]?.[0] ?? right) - x) * (top - y), 0);
}

/**
 * How far a run's feasible trials fall short, from about 0 to 1. With two objectives it is the share of the true
 * front's hypervolume that they miss. With one it is their regret, as a share of a random point's median distance
 * from the best feasible loss. With no feasible trial it is 1.
 */
export function shortfall(
  task: TradeoffTask,
  results: readonly Metrics[],
  randomLosses: Float64Array,
): number {
  const { second, caps = {} } = task;
  const isFeasible = (metrics: Metrics): boolean =>
    Object.entries(caps).every(([name, cap]) => metrics[name] <= cap);
  const origin = task.parameters.map(() => 0);
  const ideal = Array.from({ length: SCAN + 1 }, (_, i) => task.metrics(i / SCAN, origin)).filter(isFeasible);
  const found = results.filter(isFeasible);
  if (second === undefined) {
    const least = (trials: readonly Metrics[]): number =>
      trials.reduce((best, { loss }) => Math.min(best, loss), Infinity);
    const optimum = least(ideal);
    const typical = randomLosses.map((loss) => Math.abs(loss - optimum)).sort()[randomLosses.length >> 1];
    return clamp((least(found) - optimum) / typical, 0, 1) + FLOOR;
  }
  const pairOf = (metrics: Metrics): Pair => [metrics.loss, metrics[second]];
  const front = staircase(ideal.map(pairOf));
  const [[left, top], [right, bottom]] = [front[0], front[front.length - 1]];
  const reference: Pair = [right + MARGIN * (right - left), top + MARGIN * (top - bottom)];
  return 1 - hypervolume(found.map(pairOf), reference) / hypervolume(front, reference) + FLOOR;
}
