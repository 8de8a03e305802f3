// Formulas with several metrics, all minimised. Each seed draws a segment through the space. A point is read
// as t, the place from 0 to 1 of the nearest point of the segment, and z, its offset from there. No metric is
// lower anywhere than at z = 0, so the best trade-offs lie on the segment and a scan of t finds them.
import { clamp } from "../../algorithms/numerics/basics.js";
import { Random } from "../../algorithms/sampling/random.js";
import type { ParameterSpec } from "../../algorithms/space/parameter.js";
import type { Point, Space } from "../../algorithms/space/space.js";
import { doubleSpec, listSpec } from "../../algorithms/space/specs.js";
import { basin, bowl, chain, levy, ridge } from "../tasks/shapes.js";

export type Metrics = Readonly<Record<string, number>>;

export interface TradeoffTask {
  readonly name: string;
  readonly parameters: readonly ParameterSpec[];
  /** The second objective, if any. The first is always "loss". */
  readonly second?: string;
  /** The most that each constrained metric may be. */
  readonly caps?: Metrics;
  metrics(t: number, z: readonly number[]): Metrics;
}

const { exp, sin, sqrt, PI } = Math;
const sphere = bowl(1);
const cube = (size: number): ParameterSpec[] =>
  Array.from({ length: size }, (_, i) => doubleSpec(`x${i}`, 0, 1));
const mixed = [
  doubleSpec("lr", 1e-5, 1, "logUniform"),
  ...cube(3),
  listSpec("optimizer", ["sgd", "adam", "lion"]),
  listSpec("activation", ["relu", "gelu", "tanh", "silu"]),
];

export const tradeoffTasks: readonly TradeoffTask[] = [
  {
    name: "convex-4",
    parameters: cube(4),
    second: "cost",
    metrics: (t, z) => ({ loss: t * t + 2 * sphere(z), cost: (1 - t) ** 2 + 2 * bowl(10)(z) }),
  },
  {
    name: "concave-8",
    parameters: cube(8),
    second: "cost",
    metrics: (t, z) => ({ loss: 1 - t * t + 2 * bowl(30)(z), cost: t + 0.3 * sphere(z) }),
  },
  {
    name: "broken-5",
    parameters: cube(5),
    second: "cost",
    metrics: (t, z) => ({ loss: 2 - sqrt(t) - 0.5 * t * sin(6 * PI * t) + ridge(z), cost: t }),
  },
  {
    name: "network-6",
    parameters: mixed,
    second: "latency",
    metrics: (t, z) => ({ loss: 0.4 * exp(-3 * t) + 0.3 * basin(z), latency: exp(3 * t + sphere(z)) }),
  },
  {
    name: "capped-front-5",
    parameters: cube(5),
    second: "cost",
    caps: { memory: 3 },
    metrics: (t, z) => ({
      loss: (1 - t) ** 2 + chain(z),
      cost: t + 0.5 * sphere(z),
      memory: 1 + 2.5 * t + 4 * sphere(z),
    }),
  },
  {
    name: "cap-4",
    parameters: cube(4),
    caps: { latency: 4 },
    metrics: (t, z) => ({ loss: (1 - t) ** 2 + 2 * bowl(10)(z), latency: exp(3 * t) }),
  },
  {
    name: "island-6",
    parameters: cube(6),
    caps: { drift: 0.12 },
    metrics: (t, z) => ({ loss: 1 - t + 0.5 * ridge(z), drift: (t - 0.3) ** 2 + sphere(z) }),
  },
  {
    name: "stripes-5",
    parameters: cube(5),
    caps: { jitter: -0.2 },
    metrics: (t, z) => ({ loss: (t - 0.55) ** 2 + 0.03 * levy(z), jitter: sin(4 * PI * t) + sphere(z) }),
  },
  {
    name: "two-caps-6",
    parameters: mixed,
    caps: { latency: 8, memory: 3 },
    metrics: (t, z) => ({
      loss: 0.4 * exp(-3 * t) + 0.3 * basin(z),
      latency: exp(3 * t + sphere(z)),
      memory: 1 + 3 * t + chain(z),
    }),
  },
];

/** The task's metrics at any point, with the segment that this seed draws. */
export function openTask(task: TradeoffTask, space: Space, seed: number): (point: Point) => Metrics {
  const random = new Random("tradeoff", task.name, seed);
  const axes = space.parameters.map(({ ordered, levels }) => {
    if (!ordered) {
      const offsets = random.permutation(levels).map((rank) => rank && 0.1 + 0.4 * random.uniform());
      return { start: 0, length: 0, offsets };
    }
    const length = 0.2 + 0.4 * random.uniform();
    const low = 0.05 + (0.9 - length) * random.uniform();
    return random.uniform() < 0.5 ? { start: low, length } : { start: low + length, length: -length };
  });
  const order = random.permutation(space.dimensions);
  const squaredLength = axes.reduce((sum, { length }) => sum + length * length, 0);
  return (point) => {
    const x = space.positionsOf(point);
    const t = clamp(
      axes.reduce((sum, { start, length }, i) => sum + (x[i] - start) * length, 0) / squaredLength,
      0,
      1,
    );
    return task.metrics(
      t,
      order.map((i) => axes[i].offsets?.[x[i]] ?? x[i] - axes[i].start - t * axes[i].length),
    );
  };
}
