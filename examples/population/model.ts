// The training code. Like a trial's container, it sees its parameters and its own folder, and nothing else.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { NamedText } from "../../algorithms/settings.js";
import { loadDigits } from "../digits/data.js";
import { Network } from "../digits/network.js";

const { training, validation: heldOut } = loadDigits(500, 350);
const validation = heldOut.filter((_, i) => i % 7 < 3);
/** Plays no part in any choice. */
const test = heldOut.filter((_, i) => i % 7 >= 3);

/** A round trains on one of so many equal parts of the training set. */
const ROUNDS_PER_PASS = 20;

const checkpointIn = (folder: string): string => join(folder, "checkpoint.json");

function openNetwork(folder: string, assignments: readonly NamedText[]): Network {
  const values = Object.fromEntries(assignments.map(({ name, value }) => [name, Number(value)]));
  // The shape is not tuned, since every member must be able to load every other's weights.
  const network = new Network({
    hiddenUnits: 16,
    activation: "relu",
    rateDecay: 1,
    learningRate: values.learning_rate,
    weightDecay: values.weight_decay,
  });
  const file = checkpointIn(folder);
  if (existsSync(file)) network.restore(JSON.parse(readFileSync(file, "utf8")));
  return network;
}

export interface Result {
  /** NaN if training has diverged. */
  readonly validation: number;
  /** All that the weights have had, under any trial. */
  readonly rounds: number;
  test(): number;
}

/** Loads the folder's checkpoint if it has one, trains for a round, and saves to the same place. */
export function trainOneRound(folder: string, assignments: readonly NamedText[]): Result {
  const network = openNetwork(folder, assignments);
  const part = network.save().epochs % ROUNDS_PER_PASS;
  network.trainEpoch(training.filter((_, i) => i % ROUNDS_PER_PASS === part));
  const checkpoint = network.save();
  const accuracy = network.accuracy(validation);
  if (!Number.isNaN(accuracy)) writeFileSync(checkpointIn(folder), JSON.stringify(checkpoint));
  return { validation: accuracy, rounds: checkpoint.epochs, test: () => network.accuracy(test) };
}
