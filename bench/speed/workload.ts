import type { Algorithm } from "../../algorithms/algorithm.js";
import type { ExperimentSpec } from "../../algorithms/experiment.js";
import { drawPositions } from "../../algorithms/sampling/batch.js";
import { Random } from "../../algorithms/sampling/random.js";
import type { ParameterSpec } from "../../algorithms/space/parameter.js";
import { type Point, parseSpace, type Space } from "../../algorithms/space/space.js";
import { doubleSpec, intSpec, listSpec } from "../../algorithms/space/specs.js";
import { Study, type SuggestedTrial } from "../../services/client/study.js";
import type { Transport } from "../../services/client/transport.js";
import { budgetHabits } from "../contenders.js";
import { populationName, populationSettings } from "../population.js";

export interface Size {
  readonly parameters: number;
  readonly trials: number;
}

const SEED = "0";

const KINDS: ((name: string) => ParameterSpec)[] = [
  (name) => doubleSpec(name, 0, 1),
  (name) => doubleSpec(name, 1e-5, 1, "logUniform"),
  (name) => intSpec(name, 1, 100),
  (name) => listSpec(name, [16, 32, 64, 128, 256]),
  (name) => listSpec(name, ["sgd", "adam", "rmsprop", "lion"]),
];

export function mixedSpace(dimensions: number): Space {
  return parseSpace(Array.from({ length: dimensions }, (_, i) => KINDS[i % KINDS.length](`parameter_${i}`)));
}

/** A bowl with ripples. */
export function lossAt(space: Space, point: Point): number {
  return space
    .positionsOf(point)
    .reduce((sum, x, i) => sum + Math.min((x - 0.3) ** 2, 1) / (1 + i) + 0.01 * Math.sin(20 * x), 0);
}

export function randomPoints(space: Space, count: number): Point[] {
  const random = new Random("workload");
  return Array.from({ length: count }, () => space.pointAt(drawPositions(space, random)));
}

export function experimentOf(algorithm: Algorithm, dimensions: number): ExperimentSpec {
  const { needsCurves } = budgetHabits(algorithm);
  const specs = mixedSpace(dimensions).parameters.map(({ spec }) =>
    algorithm.name === "grid" && spec.type === "double" ? { ...spec, step: "0.00001" } : spec,
  );
  const settings = { random_state: SEED, ...(needsCurves && { resource_name: "epochs", r_l: "27" }) };
  return {
    parameters: needsCurves ? [...specs, intSpec("epochs", 1, 27)] : specs,
    settings: [
      ...Object.entries(settings).map(([name, value]) => ({ name, value })),
      ...populationSettings(algorithm.name),
    ],
    objective: { direction: "minimize", metric: "loss" },
    maxTrials: 0,
    parallelTrials: 1,
  };
}

/** An experiment with a history of random trials, which then grows by the service's own suggestions. */
export class Workload {
  private readonly study: Study;
  private readonly space: Space;
  private readonly shuffler: Random | undefined;

  constructor(
    algorithm: Algorithm,
    { parameters, trials, shuffle }: Size & { shuffle?: boolean },
    name = "speed",
  ) {
    this.shuffler = shuffle ? new Random("order") : undefined;
    const spec = experimentOf(algorithm, parameters);
    const unused: Transport = () => Promise.reject(new Error("The caller sends the requests"));
    this.space = parseSpace(spec.parameters);
    this.study = new Study({ ...spec, name, algorithm: algorithm.name }, unused);
    for (const [number, point] of randomPoints(this.space, trials).entries()) {
      const trialName = algorithm.name === "pbt" ? populationName(name, SEED, number) : "";
      this.finish(this.study.start(this.space.write(point), trialName));
    }
  }

  request(): Uint8Array {
    return this.study.request(1, this.shuffler);
  }

  /** Adds the reply's suggestion to the history, as a finished trial. */
  accept(reply: Uint8Array): void {
    this.finish(this.study.accept(reply, 1)[0]);
  }

  private finish(trial: SuggestedTrial): void {
    const point = this.space.read(trial.assignments);
    if (typeof point === "string") throw new Error(`A suggestion is not of its experiment: ${point}`);
    this.study.tell(trial, lossAt(this.space, point));
  }
}
