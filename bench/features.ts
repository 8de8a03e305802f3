// Measures what starting points, earlier results and conditions are worth, on a made-up tuning job.
import type { Algorithm } from "../algorithms/algorithm.js";
import { clamp } from "../algorithms/numerics/basics.js";
import { drawPositions } from "../algorithms/sampling/batch.js";
import { Random } from "../algorithms/sampling/random.js";
import type { NamedText } from "../algorithms/settings.js";
import { type Point, parseSpace } from "../algorithms/space/space.js";
import { doubleSpec, listSpec } from "../algorithms/space/specs.js";
import { inProcessTransport } from "./in-process.js";
import { mean, pairedRatio, type Ratio } from "./report/statistics.js";
import { simulate } from "./simulate.js";
import type { Task } from "./tasks/task.js";

const METHODS = ["a", "b", "c"];
/** Two parameters that always matter, then three for each method. */
const NAMES = ["rate", "decay", ...METHODS.flatMap((method) => [1, 2, 3].map((i) => `${method}${i}`))];
const parameters = [...NAMES.map((name) => doubleSpec(name, 0, 1)), listSpec("method", METHODS)];
const space = parseSpace(parameters);
const TRIALS = 40;
const EARLIER_TRIALS = 30;

/** The best position of each parameter, and the best method. `blur` moves the positions, as a related job would. */
function optimumOf(seed: number, blur = 0): Point {
  const [random, drift] = [new Random("features", seed), new Random("drift", seed, blur)];
  const positions = NAMES.map(() => clamp(random.uniform() + blur * drift.normal(), 0, 1));
  return Float64Array.of(...positions, random.below(METHODS.length));
}

function lossOf(point: Point, optimum: Point): number {
  const method = point[NAMES.length];
  const active = [0, 1, ...[2, 3, 4].map((i) => i + 3 * method)];
  return active.reduce(
    (sum, i) => sum + (point[i] - optimum[i]) ** 2,
    method === optimum[NAMES.length] ? 0 : 0.1,
  );
}

const task: Task = {
  name: "branches",
  family: "branches",
  source: "formulas",
  revision: () => "",
  parameters,
  direction: "minimize",
  steps: 1,
  open: (seed) => (point) => {
    const loss = lossOf(point, optimumOf(seed));
    return { shown: loss, gap: loss };
  },
};

const fieldsOf = (point: Point): object =>
  Object.fromEntries(space.write(point).map(({ name, value }) => [name, value]));

const features: Readonly<Record<string, (seed: number) => string>> = {
  starting_points: (seed) => JSON.stringify([fieldsOf(optimumOf(seed, 0.2))]),
  earlier_results(seed: number): string {
    const random = new Random("earlier", seed);
    const points = Array.from({ length: EARLIER_TRIALS }, () => space.pointAt(drawPositions(space, random)));
    return JSON.stringify(
      points.map((point) => ({ parameters: fieldsOf(point), value: lossOf(point, optimumOf(seed, 0.05)) })),
    );
  },
  conditions: () =>
    NAMES.slice(2)
      .map((name) => `${name} if method == ${name[0]}`)
      .join("; "),
};

/** For each setting, the regret with it as a share of the regret without. */
export async function featureGains(algorithm: Algorithm, seeds: number): Promise<Record<string, Ratio>> {
  const score = async (seed: number, settings: NamedText[]): Promise<number> => {
    const player = { algorithm: algorithm.name, settings, budgets: "full" } as const;
    const regrets = await simulate(
      player,
      { task, seed, length: TRIALS, parallel: 3 },
      inProcessTransport(algorithm),
    );
    return mean([0.5, 0.75, 1].map((share) => Math.log(regrets[share * TRIALS - 1])));
  };
  const gains = Object.entries(features).map(([name, valueFor]) => ({
    name,
    valueFor,
    bySeed: [] as number[],
  }));
  for (let seed = 0; seed < seeds; seed++) {
    const plain = await score(seed, []);
    for (const { name, valueFor, bySeed } of gains)
      bySeed.push((await score(seed, [{ name, value: valueFor(seed) }])) - plain);
  }
  return Object.fromEntries(gains.map(({ name, bySeed }) => [name, pairedRatio(bySeed)]));
}
