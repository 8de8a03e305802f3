import { BinaryReader, BinaryWriter } from "@bufbuild/protobuf/wire";
import type { TrialReport } from "../../algorithms/history/trial.js";
import type { NamedText } from "../../algorithms/settings.js";
import * as alpha from "../../proto/generated/katib/v1alpha3.js";
import * as beta from "../../proto/generated/katib/v1beta1.js";
import type { Protocol } from "../job.js";

/** One protocol's messages. Older experiments are read into the newest form. */
export interface Codec {
  readExperiment(bytes: Uint8Array): beta.Experiment;
  readTrial(bytes: Uint8Array): TrialReport;
}

type Statuses = Readonly<Record<number, TrialReport["status"]>>;

// Created, Running and Unknown count as running. 5 is EarlyStopped up to v0.13, and Unknown in v1alpha3.
const ALPHA_STATUSES: Statuses = { 2: "ended", 3: "failed", 4: "failed" };
const BETA_STATUSES: Statuses = { ...ALPHA_STATUSES, 5: "ended", 6: "ended" };

function reportOf({ name, spec, status }: alpha.Trial | beta.Trial, statuses: Statuses): TrialReport {
  return {
    name,
    status: statuses[status?.condition ?? 0] ?? "running",
    objectiveMetric: spec?.objective?.objectiveMetricName ?? "",
    assignments: spec?.parameterAssignments?.assignments ?? [],
    metrics: status?.observation?.metrics ?? [],
  };
}

function upgrade({ name, spec }: alpha.Experiment): beta.Experiment {
  const parameters = (spec?.parameterSpecs?.parameters ?? []).map((parameter) => ({
    ...parameter,
    feasibleSpace: parameter.feasibleSpace && {
      ...parameter.feasibleSpace,
      distribution: beta.Distribution.UNIFORM,
    },
  }));
  return {
    name,
    spec: spec && {
      ...spec,
      parameterSpecs: { parameters },
      algorithm: spec.algorithm && { ...spec.algorithm, algorithmSettings: spec.algorithm.algorithmSetting },
      earlyStopping: undefined,
      nasConfig: spec.nasConfig && { graphConfig: spec.nasConfig.graphConfig, operations: undefined },
    },
  };
}

export const codecs: Readonly<Record<Protocol, Codec>> = {
  v1beta1: {
    readExperiment: (bytes) => beta.Experiment.decode(bytes),
    readTrial: (bytes) => reportOf(beta.Trial.decode(bytes), BETA_STATUSES),
  },
  v1alpha3: {
    readExperiment: (bytes) => upgrade(alpha.Experiment.decode(bytes)),
    readTrial: (bytes) => reportOf(alpha.Trial.decode(bytes), ALPHA_STATUSES),
  },
};

const TRIAL_NAME_TAG = 10;

/** The name alone, of a trial that `readTrial` can read. */
export function readTrialName(bytes: Uint8Array): string {
  const reader = new BinaryReader(bytes);
  let name = "";
  while (reader.pos < reader.len) {
    const tag = reader.uint32();
    // The generated decoders stop at these tags too.
    if (tag === 0 || (tag & 7) === 4) break;
    if (tag === TRIAL_NAME_TAG) name = reader.string();
    else reader.skip(tag & 7);
  }
  return name;
}

export type Naming = Pick<beta.GetSuggestionsReply_ParameterAssignments, "trialName" | "labels">;

const SUGGESTIONS_TAG = 10;
const UNNAMED: Naming = { trialName: "", labels: {} };

/** With no trial names, labels or rules, a reply has the same bytes in both protocols. */
export function writeReply(
  count: number,
  assignmentsOf: (index: number) => NamedText[],
  algorithmName: string,
  stored: NamedText[],
  namingOf?: (index: number) => Naming,
): Uint8Array {
  const writer = new BinaryWriter();
  // One suggestion at a time, since a million values take far more room as objects than as bytes.
  for (let i = 0; i < count; i++) {
    const { trialName, labels } = namingOf?.(i) ?? UNNAMED;
    const suggestion = { assignments: assignmentsOf(i), trialName, labels };
    beta.GetSuggestionsReply_ParameterAssignments.encode(
      suggestion,
      writer.uint32(SUGGESTIONS_TAG).fork(),
    ).join();
  }
  const rest = {
    parameterAssignments: [],
    algorithm: { algorithmName, algorithmSettings: stored },
    earlyStoppingRules: [],
  };
  return beta.GetSuggestionsReply.encode(rest, writer).finish();
}
