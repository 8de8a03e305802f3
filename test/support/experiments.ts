import fc from "fast-check";
import { double, int, list } from "./katib.js";

export const usesBudget = (algorithm) => algorithm.settings.resource_name?.required === true;

export const isPopulation = (algorithm) => algorithm.name === "pbt";
const populationSettings = { suggestion_trial_dir: "/ckpt", n_population: 6, truncation_threshold: 0.2 };

/** An experiment over these parameters that the algorithm accepts. */
export function experimentFor(algorithm, parameters, more = {}) {
  const budgeted = usesBudget(algorithm);
  const stepped = (parameter) => {
    const { min, max, step } = parameter.feasibleSpace;
    if (algorithm.name !== "grid" || parameter.parameterType !== "double" || step || min === max)
      return parameter;
    return {
      ...parameter,
      feasibleSpace: { ...parameter.feasibleSpace, step: (max / 40 - min / 40).toPrecision(1) },
    };
  };
  return {
    algorithm: algorithm.name,
    parameters: [...parameters.map(stepped), ...(budgeted ? [int("epochs", 1, 9)] : [])],
    ...more,
    settings: {
      random_state: 7,
      ...(budgeted && { resource_name: "epochs", r_l: 9 }),
      ...(isPopulation(algorithm) && populationSettings),
      ...more.settings,
    },
  };
}

export const mixedParameters = [
  double("lr", "1e-5", "0.1", { distribution: "logUniform" }),
  double("dropout", "0", "0.5", { step: "0.05" }),
  int("layers", 1, 8, { distribution: "normal" }),
  list("batch", [16, 128, 32, 64], "discrete"),
  list("optimizer", ["sgd", "adam", "ftrl"]),
];

const distribution = (min) =>
  fc.constantFrom("uniform", "normal", ...(min > 0 ? ["logUniform", "logNormal"] : []));

const range = (make, exponents) =>
  fc
    .record({
      low: fc.integer({ min: -20, max: 50 }),
      width: fc.oneof(fc.integer({ min: 0, max: 4 }), fc.integer({ min: 5, max: 100_000 })),
      step: fc.option(fc.integer({ min: 1, max: 7 })),
      exponent: fc.constantFrom(...exponents),
    })
    .chain(({ low, width, step, exponent }) =>
      distribution(low).map((kind) =>
        make("", `${low}e${exponent}`, `${low + width}e${exponent}`, {
          distribution: kind,
          ...(step && { step: `${step}e${exponent}` }),
        }),
      ),
    );

const anyParameter = fc.oneof(
  range(double, [-200, -9, -3, -1, 0, 4, 200]),
  range(int, [0, 0, 3, 18]),
  fc
    .array(fc.constantFrom("1", "1.0", "0.5", "1e-3", "64", "-2"), { minLength: 1, maxLength: 5 })
    .map((entries) => list("", entries, "discrete")),
  fc
    .array(fc.constantFrom("sgd", "", " a b", "7", '"q"', "ü", "None"), { minLength: 1, maxLength: 5 })
    .map((entries) => list("", entries)),
);

export const anyParameters = fc
  .array(anyParameter, { minLength: 1, maxLength: 5 })
  .map((parameters) => parameters.map((parameter, i) => ({ ...parameter, name: `--p${i}` })));

export const anyResult = fc.oneof(
  { weight: 6, arbitrary: fc.integer({ min: -3, max: 9 }) },
  fc.constantFrom(1e32, -1.7e308, 1.7e308, 5e-324),
  fc.constantFrom("NaN", "unavailable", "", "-Inf", "0x10").map((value) => ({ value })),
  fc.constantFrom(
    { condition: "FAILED" },
    { condition: "KILLED" },
    { condition: "EARLYSTOPPED", value: 2 },
    { hidden: true },
  ),
);
