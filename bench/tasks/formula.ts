import { drawPositions } from "../../algorithms/sampling/batch.js";
import { Random } from "../../algorithms/sampling/random.js";
import type { Parameter, ParameterSpec } from "../../algorithms/space/parameter.js";
import { parseSpace } from "../../algorithms/space/space.js";
import type { Shape } from "./shapes.js";
import { type Evaluate, FAILURE, type Task } from "./task.js";

export interface Formula {
  readonly name: string;
  readonly family: string;
  readonly parameters: readonly ParameterSpec[];
  readonly shape: Shape;
  /** The shape lives on the unit cube, so its optimum is moved by swapping and mirroring the axes. */
  readonly onCube?: boolean;
  /** The noise's standard deviation, as a share of the gap from the optimum to the median. */
  readonly noise?: number;
  readonly fails?: (z: readonly number[], chance: number) => boolean;
  /** Gives the task learning curves of this length. */
  readonly steps?: number;
}

const MEDIAN_DRAWS = 2001;

/** Maps a position to its signed distance from a random optimum. Categories lie at random distances. */
function shifted(parameter: Parameter, random: Random): (position: number) => number {
  if (!parameter.ordered) {
    const distances = random
      .permutation(parameter.levels)
      .map((rank) => rank && 0.1 + 0.5 * random.uniform());
    return (position) => distances[position];
  }
  const optimum = parameter.positionOf(parameter.codeAt(0.1 + 0.8 * random.uniform()));
  return (position) => position - optimum;
}

function mirrored(_: Parameter, random: Random): (position: number) => number {
  return random.uniform() < 0.5 ? (position) => position : (position) => 1 - position;
}

function openFormula(formula: Formula, seed: number): Evaluate {
  const { shape, noise = 0, steps = 1 } = formula;
  const space = parseSpace(formula.parameters);
  const random = new Random("formula", formula.name, seed);
  const axes = space.parameters.map((parameter) => (formula.onCube ? mirrored : shifted)(parameter, random));
  const order = random.permutation(space.dimensions);
  const place = (point: Float64Array): number[] => {
    const positions = space.positionsOf(point);
    return order.map((i) => axes[i](positions[i]));
  };
  const median = Float64Array.from({ length: MEDIAN_DRAWS }, () =>
    shape(place(space.pointAt(drawPositions(space, random)))),
  ).sort()[MEDIAN_DRAWS >> 1];

  return (point, budget, chance) => {
    const z = place(point);
    if (formula.fails?.(z, chance.uniform())) return FAILURE;
    // Like a learning rate, the first parameter speeds up the start, so short runs favour too high a value.
    const untrained = Math.exp(-2 * z[0]) * (budget ** -0.7 - steps ** -0.7);
    const gap = Math.max(shape(z), 0) / median + untrained;
    return { gap, shown: gap + noise * chance.normal() };
  };
}

/** A formula's values rest on code that the services share, so a few of them stand for all of it. */
function revisionOf(formula: Formula): string {
  const [space, evaluate, random] = [
    parseSpace(formula.parameters),
    openFormula(formula, 0),
    new Random("revision"),
  ];
  const probes = Array.from({ length: 32 }, () =>
    evaluate(space.pointAt(drawPositions(space, random)), 1, random),
  );
  return JSON.stringify([formula.parameters, probes.map(({ shown }) => shown.toPrecision(8))]);
}

export function formulaTask(formula: Formula): Task {
  let revision: string | undefined;
  return {
    name: formula.name,
    family: formula.family,
    source: "formulas",
    revision: () => (revision ??= revisionOf(formula)),
    parameters: formula.parameters,
    direction: "minimize",
    steps: formula.steps ?? 1,
    open: (seed) => openFormula(formula, seed),
  };
}
