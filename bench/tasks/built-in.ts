import type { ParameterSpec } from "../../algorithms/space/parameter.js";
import { doubleSpec, intSpec, listSpec } from "../../algorithms/space/specs.js";
import { type Formula, formulaTask } from "./formula.js";
import * as shapes from "./shapes.js";
import type { Task } from "./task.js";

const doubles = (count: number): ParameterSpec[] =>
  Array.from({ length: count }, (_, i) => doubleSpec(`x${i}`, 0, 1));

const categories = (count: number, levels: number): ParameterSpec[] =>
  Array.from({ length: count }, (_, i) => listSpec(`c${i}`, [..."abcdefgh"].slice(0, levels)));

const training = [
  doubleSpec("rate", 1e-5, 1, "logUniform"),
  { ...doubleSpec("dropout", 0, 0.8), step: "0.05" },
  intSpec("layers", 1, 8),
  intSpec("width", 16, 1024, "logUniform"),
  listSpec("batch", [8, 16, 32, 64, 128, 256]),
];

type Member = Omit<Formula, "family">;
const plain = (
  name: string,
  dimensions: number,
  shape: shapes.Shape,
  more: Partial<Member> = {},
): Member => ({
  name: `${name}-${dimensions}`,
  parameters: doubles(dimensions),
  shape,
  ...more,
});

const families: Record<string, Member[]> = {
  smooth: [
    plain("rosenbrock", 4, shapes.rosenbrock),
    plain("hartmann", 6, shapes.hartmann, { onCube: true }),
    plain("ridge", 12, shapes.ridge),
  ],
  rugged: [
    plain("rastrigin", 3, shapes.rastrigin),
    plain("ackley", 5, shapes.ackley),
    plain("levy", 8, shapes.levy),
  ],
  noisy: [
    plain("noisy-basin", 5, shapes.basin, { noise: 0.05 }),
    plain("noisy-bowl", 8, shapes.bowl(10), { noise: 0.15 }),
  ],
  mixed: [
    { name: "mixed-ridge-7", parameters: [...training, ...categories(2, 4)], shape: shapes.ridge },
    {
      name: "mixed-basin-10",
      parameters: [...training, ...doubles(2), ...categories(3, 3)],
      shape: shapes.basin,
    },
    { name: "categories-8", parameters: categories(8, 5), shape: shapes.chain, noise: 0.02 },
  ],
  failing: [
    plain("cliff", 5, shapes.bowl(5), { fails: (z) => z[0] + z[1] > 0.08 }),
    plain("flaky", 6, shapes.chain, { fails: (z, chance) => chance < 0.1 || Math.abs(z[2]) > 0.35 }),
  ],
  classic: [
    plain("branin", 2, shapes.branin, { onCube: true }),
    plain("styblinski-tang", 5, shapes.styblinskiTang, { onCube: true }),
  ],
  wide: [plain("levy", 20, shapes.levy), plain("sparse-bowl", 30, shapes.bowl(1e4))],
  edge: [
    plain("ramp", 6, shapes.ramp, { onCube: true }),
    plain("corner-bowl", 10, shapes.bowl(10), { onCube: true, noise: 0.02 }),
  ],
  learning: [
    plain("learning-basin", 5, shapes.basin, { steps: 27, noise: 0.02 }),
    {
      name: "learning-chain-7",
      parameters: [...training, ...categories(2, 4)],
      shape: shapes.chain,
      steps: 81,
      noise: 0.02,
    },
  ],
};

export const builtInTasks: readonly Task[] = Object.entries(families).flatMap(([family, members]) =>
  members.map((member) => formulaTask({ ...member, family })),
);
