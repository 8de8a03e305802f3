// The part of a call that only an algorithm with a lineage pays for: trial names, labels and folders.
import { InputError, quote } from "../../algorithms/input-error.js";
import type { Brood, Lineage, LineageAsk, Offspring } from "../../algorithms/lineage.js";
import type { Protocol } from "../job.js";
import { prepareFolders } from "../volume/checkpoints.js";
import { type Naming, readTrialName } from "../wire/codecs.js";
import type { DecodedTrials } from "./decode-trials.js";

export const UNSETTLED_SETTING = "dowser_unsettled";
const LABEL_PREFIX = "pbt.suggestion.katib.kubeflow.org";

export interface NamingCall extends Omit<LineageAsk, "nameOf"> {
  readonly trials: DecodedTrials;
  readonly volume: string | undefined;
}

/** The experiment's name goes into trial names and into a path, so it may hold no "/" and cannot be "..". */
export function checkNaming(protocol: Protocol, experiment: string): void {
  if (protocol === "v1alpha3")
    throw new InputError("request", "must be v1beta1, whose replies can name trials, got v1alpha3");
  if (!/^[a-z0-9][a-z0-9.-]{0,252}$/.test(experiment)) {
    const rule = 'must be 1 to 253 lower-case letters, digits, "-" or ".", and start with a letter or digit';
    throw new InputError("experiment.name", `${rule}, got ${quote(experiment)}`);
  }
}

export function breedTrials(lineage: Lineage, { trials, volume, ...ask }: NamingCall): Brood {
  const { experiment, warn } = ask;
  const places = new Int32Array(ask.history.table.size).fill(-1);
  trials.rows.forEach((row, place) => {
    if (row >= 0) places[row] = place;
  });
  const nameOf = (row: number): string | undefined =>
    places[row] < 0 ? undefined : readTrialName(trials.index.trial(places[row]));
  const brood = lineage.breed({ ...ask, nameOf });
  if (volume !== undefined)
    prepareFolders({ volume, experiment, trialDirectory: lineage.trialDirectory, warn }, brood.trials);
  return brood;
}

export function namingOf({ name, generation, parent }: Offspring): Naming {
  const labels: Naming["labels"] = { [`${LABEL_PREFIX}/generation`]: String(generation) };
  if (parent !== undefined) labels[`${LABEL_PREFIX}/parent`] = parent;
  return { trialName: name, labels };
}
