import fc from "fast-check";
import { expect, test } from "vitest";
import { algorithms } from "../../algorithms/registry.js";
import {
  double,
  int,
  list,
  pointsOf,
  suggestionRequest,
  wireExperiment,
  wireTrial,
} from "../support/katib.js";
import { beta, inProcess } from "../support/wire.js";

const base = { algorithm: "tpe", parameters: [double("lr", 0.1, 1)], settings: { random_state: 1 } };
const sendTo = (name) => inProcess(algorithms.find((algorithm) => algorithm.name === name));
const halving = (settings) => ({ algorithm: "hyperband", parameters: [int("epochs", 1, 9)], settings });

test.each([
  [{ settings: { gama: 0.2 } }, 'algorithmSettings.gama: tpe has no such setting; did you mean "gamma"?'],
  [{ settings: { "Random-State": 1 } }, 'did you mean "random_state"?'],
  [
    { settings: { hasOwnProperty: 1 } },
    "algorithmSettings.hasOwnProperty: tpe has no such setting; the choices are gamma,",
  ],
  [{ settings: { gamma: 1.5 } }, 'algorithmSettings.gamma: must be a number above 0 and below 1, got "1.5"'],
  [{ settings: { gamma: "0,5" } }, 'got "0,5"'],
  [
    { settings: { prior_weight: "Infinity" } },
    'algorithmSettings.prior_weight: must be a number above 0, got "Infinity"',
  ],
  [
    { settings: { n_startup_trials: "5.0" } },
    'n_startup_trials: must be an integer of at least 0, got "5.0"',
  ],
  [{ settings: { random_state: "" } }, 'random_state: must be an integer of at least 0, got ""'],
  [{ settings: { gamma: "\n".repeat(1e5) } }, '\\n…"'],
  [{ parameters: [] }, "parameters: must have from 1 to 1000 entries, got 0"],
  [{ parameters: Array.from({ length: 1001 }, (_, i) => int(`p${i}`, 0, 1)) }, "got 1001"],
  [{ parameters: [int("a", 0, 1), int("a", 0, 1)] }, 'parameters[1].name: must be unique, got "a" twice'],
  [{ parameters: [int("", 0, 1)] }, "parameters[0].name: must not be empty"],
  [{ parameters: [int("b", 50, 1)] }, 'parameters[b].feasibleSpace.min: must be at most max ("1"), got "50"'],
  [
    { parameters: [int("b", 0.5, 4)] },
    'feasibleSpace.min: must be a whole number for an int parameter, got "0.5"',
  ],
  [{ parameters: [double("b", 0, "")] }, 'feasibleSpace.max: must be a finite decimal number, got ""'],
  [
    { parameters: [double("b", 0, "1e999")] },
    'feasibleSpace.max: must be a finite decimal number, got "1e999"',
  ],
  [{ parameters: [double("b", 0, 1, { step: "0" })] }, 'feasibleSpace.step: must be above 0, got "0"'],
  [
    { parameters: [double("b", 0, 1, { step: "1e-9999" })] },
    "feasibleSpace.step: must be 0, or at least 1e-300",
  ],
  [
    { parameters: [double("b", 0, 1, { distribution: "logNormal" })] },
    'must be above 0 for the logNormal distribution, got "0"',
  ],
  [
    { parameters: [list("b", [])] },
    "parameters[b].feasibleSpace.list: a categorical parameter needs at least one entry",
  ],
  [{ parameters: [{ name: "b", parameterType: "int" }] }, "parameters[b].feasibleSpace: is required"],
  [{ parameters: [{ name: "b", feasibleSpace: {} }] }, "parameters[b].parameterType: must be double, int,"],
  [{ objective: { type: "unknown" } }, "objective.type: must be minimize or maximize"],
  [{ objective: { objectiveMetricName: "" } }, "objective.objectiveMetricName: must name a metric"],
  [{ parallelTrialCount: 10_001 }, "parallelTrialCount: must be from 0 to 10000, got 10001"],
  [{ algorithm: "grid" }, "parameters[lr].feasibleSpace.step: a double parameter needs a step"],
  [
    { algorithm: "grid", parameters: [int("a", 1, 6)], maxTrialCount: 12 },
    "maxTrialCount: must be at most the 6 points of the grid, got 12",
  ],
  [
    halving({ resource_name: "epoch", r_l: 9 }),
    'resource_name: must name a parameter, got "epoch"; did you mean "epochs"?',
  ],
  [halving({ resourceName: "epochs", r_l: 9 }), 'is "resourceName" a misspelling of it?'],
  [halving({ resource_name: "epochs", r_l: 9, eta: 0.5 }), "algorithmSettings.eta: must be above 1"],
  [
    halving({ resource_name: "epochs", r_l: 9, eta: 1.0001 }),
    "algorithmSettings.eta: must give at most 64 rungs",
  ],
  [halving({ resource_name: "epochs", r_l: 0.5 }), "algorithmSettings.r_l: must be at least 1"],
])("both methods refuse case %#", (change, message) => {
  const experiment = { ...base, ...change };
  const send = sendTo(experiment.algorithm);
  const refusal = { code: "INVALID_ARGUMENT", message: expect.stringContaining(message) };
  expect(send(beta.ValidateAlgorithmSettings, { experiment: wireExperiment(experiment) })).toEqual(refusal);
  expect(send(beta.GetSuggestions, suggestionRequest(experiment, [], 1))).toEqual(refusal);
});

test.each([
  [{}, "experiment.spec: is required"],
  [suggestionRequest(base, [], -1), "currentRequestNumber: must be from 0 to 10000, got -1"],
  [suggestionRequest(base, [], 2 ** 31 - 1), "currentRequestNumber: must be from 0 to 10000"],
  [suggestionRequest(base, new Array(100_001).fill({}), 1), "trials: may have 100000 entries"],
  [
    suggestionRequest({ ...base, algorithm: "cmaes" }, [], 1),
    'must be "tpe" or "dowser-tpe" for this service, got "cmaes"',
  ],
  [
    { experiment: { spec: { algorithm: { algorithmName: "tpe" }, nasConfig: {} } } },
    "nasConfig: architecture search is not served",
  ],
])("refuses request %#", (request, message) => {
  expect(sendTo("tpe")(beta.GetSuggestions, request)).toEqual({
    code: "INVALID_ARGUMENT",
    message: expect.stringContaining(message),
  });
});

test("spaces, line ends and letter case around a value change nothing", () => {
  const ask = (change) =>
    pointsOf(
      sendTo("bayesianoptimization")(beta.GetSuggestions, suggestionRequest({ ...base, ...change }, [], 2))
        .reply,
    );
  const typed = {
    algorithm: "BayesianOptimization",
    parameters: [double("lr", "\uFEFF.1", "1.\r\n")],
    settings: { random_state: " +01\n", acq_func: "lcb" },
  };
  expect(ask(typed)).toEqual(
    ask({ algorithm: "bayesianoptimization", settings: { random_state: 1, acq_func: "LCB" } }),
  );
});

test("damaged bytes get an answer or INVALID_ARGUMENT, never an internal error", () => {
  const trials = Array.from({ length: 12 }, (_, i) => ({
    ...wireTrial({ lr: 0.1 + i / 20 }, "SUCCEEDED", i),
    name: `t${i}`,
  }));
  const clean = beta.GetSuggestions.requestSerialize(suggestionRequest(base, trials, 1));
  const send = sendTo("tpe");
  const edits = fc.array(fc.tuple(fc.nat(clean.length - 1), fc.nat(255)), { minLength: 1, maxLength: 4 });
  const property = fc.property(edits, fc.option(fc.nat(clean.length), { freq: 2 }), (changes, length) => {
    const bytes = new Uint8Array(clean);
    for (const [place, byte] of changes) bytes[place] = byte;
    expect(["OK", "INVALID_ARGUMENT"]).toContain(
      send(beta.GetSuggestions, bytes.slice(0, length ?? undefined)).code,
    );
  });
  fc.assert(property, { seed: 3, numRuns: 3000 });
});
