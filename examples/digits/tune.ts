// What `npm start` runs: a real service tunes a small neural network, over gRPC, as it would under Katib.
import type { NamedText } from "../../algorithms/settings.js";
import { doubleSpec, intSpec, listSpec } from "../../algorithms/space/specs.js";
import { launchService } from "../../services/client/launch.js";
import { Study, type StudySpec } from "../../services/client/study.js";
import { grpcTransport } from "../../services/client/transport.js";
import { loadDigits } from "./data.js";
import { Network } from "./network.js";

const EPOCHS = 4;

const spec: StudySpec = {
  name: "digits",
  algorithm: "bayesianoptimization",
  settings: [],
  objective: { direction: "maximize", metric: "accuracy" },
  maxTrials: 30,
  parallelTrials: 1,
  parameters: [
    doubleSpec("learning_rate", 1e-4, 1, "logUniform"),
    { ...doubleSpec("rate_decay", 0.2, 1), step: "0.05" },
    doubleSpec("weight_decay", 1e-6, 0.1, "logUniform"),
    intSpec("hidden_units", 4, 96, "logUniform"),
    listSpec("activation", ["relu", "tanh"]),
  ],
};

const { training, validation } = loadDigits(300, 100);

function train(assignments: readonly NamedText[]): number {
  const values = Object.fromEntries(assignments.map(({ name, value }) => [name, value]));
  const network = new Network({
    learningRate: Number(values.learning_rate),
    rateDecay: Number(values.rate_decay),
    weightDecay: Number(values.weight_decay),
    hiddenUnits: Number(values.hidden_units),
    activation: values.activation,
  });
  for (let epoch = 0; epoch < EPOCHS; epoch++) network.trainEpoch(training);
  return network.accuracy(validation);
}

const percent = (accuracy: number): string => (accuracy >= 0 ? `${(100 * accuracy).toFixed(1)}%` : "none");
const rounded = (value: string): string => (value.includes(".") ? Number(value).toPrecision(2) : value);
const printRow = (cells: readonly string[]): void =>
  console.error(cells.map((cell, i) => cell.padStart(i < 3 ? 8 : 13)).join(" "));

const service = await launchService(spec.algorithm);
try {
  console.error(`The ${spec.algorithm} service is listening on ${service.address}.`);
  console.error(
    `Each trial trains a network on ${training.length} MNIST digits and checks it on ${validation.length} others.\n`,
  );
  printRow(["trial", "accuracy", "best", ...spec.parameters.map(({ name }) => name)]);
  const study = new Study(spec, grpcTransport(service.address));
  await study.validate();
  let best = { accuracy: -1, number: 0, assignments: [] as readonly NamedText[] };
  for (let number = 1; number <= spec.maxTrials; number++) {
    const [trial] = await study.ask(1);
    const { assignments } = trial;
    const accuracy = train(assignments);
    study.tell(trial, accuracy);
    if (accuracy > best.accuracy) best = { accuracy, number, assignments };
    printRow([
      `${number}/${spec.maxTrials}`,
      percent(accuracy),
      percent(best.accuracy),
      ...assignments.map(({ value }) => rounded(value)),
    ]);
  }
  console.log(`\nBest validation accuracy: ${percent(best.accuracy)}, in trial ${best.number}`);
  for (const { name, value } of best.assignments) console.log(`  ${name} = ${value}`);
} finally {
  await service.stop();
}
