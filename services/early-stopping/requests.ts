// Decodes and checks the three requests. Every fault is an InputError.
import { BinaryReader, WireType } from "@bufbuild/protobuf/wire";
import type { Objective } from "../../algorithms/experiment.js";
import { InputError, quote } from "../../algorithms/input-error.js";
import { limits } from "../../algorithms/limits.js";
import { type MedianStopSettings, medianstop } from "../../algorithms/medianstop/index.js";
import { parseSettings } from "../../algorithms/settings.js";
import * as wire from "../../proto/generated/katib/v1beta1.js";
import { openEnvelope } from "../wire/envelope.js";
import { DIRECTIONS } from "../wire/spec.js";

export interface SucceededTrial {
  readonly name: string;
  readonly startTime: string;
  readonly completionTime: string;
}

export interface RulesRequest {
  readonly experiment: string;
  readonly objective: Objective;
  readonly settings: MedianStopSettings;
  readonly dbManagerAddress: string;
  /** Decoded as they are walked, so that a waiting call holds only its bytes. */
  succeeded(): Iterable<SucceededTrial>;
}

const ADDRESS_FIELD = 3;
const TRIAL_NAME_FIELD = 1;
const TRIAL_STATUS_FIELD = 3;
const LONGEST_NAME = 253;

function decoding<Value>(method: string, decode: () => Value): Value {
  try {
    return decode();
  } catch (error) {
    if (error instanceof InputError) throw error;
    throw new InputError("request", `is not a v1beta1 ${method}Request: ${(error as Error).message}`);
  }
}

/** One string or message field, with the rest left undecoded. */
function fieldOf(message: Uint8Array, wanted: number): Buffer {
  const reader = new BinaryReader(message);
  let found = message.subarray(0, 0);
  while (reader.pos < reader.len) {
    const [field, type] = reader.tag();
    if (field === wanted && type === WireType.LengthDelimited) found = reader.bytes();
    else reader.skip(type, field);
  }
  return Buffer.from(found.buffer, found.byteOffset, found.length);
}

function settingsOf(
  spec: wire.EarlyStoppingSpec | undefined,
  names: readonly string[],
  warn: (message: string) => void,
): MedianStopSettings {
  if (spec === undefined) throw new InputError("earlyStopping", "is required, got none");
  const { algorithmName, algorithmSettings } = spec;
  if (!names.includes(algorithmName.trim().toLowerCase())) {
    const problem = `must be ${names.map(quote).join(" or ")} for this service, got ${quote(algorithmName)}`;
    throw new InputError("earlyStopping.algorithmName", problem);
  }
  if (algorithmSettings.length > limits.settings) {
    const problem = `may have ${limits.settings} entries, got ${algorithmSettings.length}`;
    throw new InputError("earlyStopping.algorithmSettings", problem);
  }
  try {
    return parseSettings(medianstop, algorithmSettings, warn);
  } catch (error) {
    // An Experiment has two lists named algorithmSettings.
    if (error instanceof InputError) error.message = `earlyStopping.${error.message}`;
    throw error;
  }
}

function objectiveOf(spec: wire.ObjectiveSpec | undefined): Objective {
  const direction = DIRECTIONS[spec?.type ?? 0];
  if (spec === undefined || direction === undefined) {
    const got = spec ? `an unknown type (${spec.type})` : "no objective";
    throw new InputError("objective.type", `must be minimize or maximize, got ${got}`);
  }
  const metric = spec.objectiveMetricName;
  // To the DB manager, an empty name means every metric.
  if (metric.trim() === "")
    throw new InputError("objective.objectiveMetricName", `must name a metric, got ${quote(metric)}`);
  return { direction, metric };
}

function checkAddress(address: string): string {
  const isHostAndPort = /^(?:[\w.-]{1,253}|\[[\da-f:.]+\]):[1-9]\d{0,4}$/i.test(address);
  if (isHostAndPort && URL.canParse(`http://${address}`)) return address;
  throw new InputError("dbManagerAddress", `must have the form host:port, got ${quote(address)}`);
}

function readIfSucceeded(trial: Uint8Array, index: number): SucceededTrial | undefined {
  const { condition, startTime, completionTime } = wire.TrialStatus.decode(
    fieldOf(trial, TRIAL_STATUS_FIELD),
  );
  if (condition !== wire.TrialStatus_TrialConditionType.SUCCEEDED) return undefined;
  const name = fieldOf(trial, TRIAL_NAME_FIELD).toString();
  if (name === "" || name.length > LONGEST_NAME) {
    throw new InputError(
      `trials[${index}].name`,
      `must have 1 to ${LONGEST_NAME} characters, got ${quote(name)}`,
    );
  }
  return { name, startTime, completionTime };
}

export function readRulesRequest(bytes: Uint8Array, names: readonly string[]): RulesRequest {
  const method = "GetEarlyStoppingRules";
  // The experiment and the trials have the same field numbers as in GetSuggestions.
  const { experiment, trialBounds } = decoding(method, () => openEnvelope(bytes));
  const { name, spec } = decoding(method, () => wire.Experiment.decode(experiment));
  if (spec === undefined) throw new InputError("experiment.spec", "is required, got none");
  return {
    experiment: name.slice(0, LONGEST_NAME),
    // Validation has already warned of what there is to warn of.
    settings: settingsOf(spec.earlyStopping, names, () => {}),
    objective: objectiveOf(spec.objective),
    dbManagerAddress: checkAddress(decoding(method, () => fieldOf(bytes, ADDRESS_FIELD).toString())),
    *succeeded(): Iterable<SucceededTrial> {
      for (let i = 0; i < trialBounds.length; i += 2) {
        const encoded = bytes.subarray(trialBounds[i], trialBounds[i + 1]);
        const trial = decoding(method, () => readIfSucceeded(encoded, i / 2));
        if (trial) yield trial;
      }
    },
  };
}

export function readSettingsRequest(
  bytes: Uint8Array,
  names: readonly string[],
  warn: (message: string) => void,
): MedianStopSettings {
  const { earlyStopping } = decoding("ValidateEarlyStoppingSettings", () =>
    wire.ValidateEarlyStoppingSettingsRequest.decode(bytes),
  );
  return settingsOf(earlyStopping, names, warn);
}

/** Kubernetes' rule for an object's name (an RFC 1123 subdomain). Such a name is one plain segment of a URL. */
export function isObjectName(name: string): boolean {
  return (
    name.length <= LONGEST_NAME &&
    name.split(".").every((label) => /^[a-z\d](?:[a-z\d-]*[a-z\d])?$/.test(label))
  );
}

export function readTrialName(bytes: Uint8Array): string {
  const { trialName } = decoding("SetTrialStatus", () => wire.SetTrialStatusRequest.decode(bytes));
  if (isObjectName(trialName)) return trialName;
  const rule = `must be a Kubernetes name: up to ${LONGEST_NAME} lower-case letters and digits, with "-" or "." between them`;
  throw new InputError("trialName", `${rule}, got ${quote(trialName)}`);
}
