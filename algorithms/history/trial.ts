import type { Objective } from "../experiment.js";
import { quote } from "../input-error.js";
import { readNumber } from "../number-text.js";
import type { NamedText } from "../settings.js";
import type { Point, Space } from "../space/space.js";
import { FAILED, type Outcome, RUNNING, TrialState } from "./table.js";

/** A trial as its controller reports it, in no protocol's terms. */
export interface TrialReport {
  readonly name: string;
  /** An early-stopped trial has ended, and its value counts as any other. */
  readonly status: "running" | "ended" | "failed";
  /** Empty if the trial does not say. */
  readonly objectiveMetric: string;
  readonly assignments: readonly NamedText[];
  readonly metrics: readonly NamedText[];
}

function outcomeOf(
  { status, metrics }: TrialReport,
  objective: Objective,
  further: readonly string[],
): Outcome {
  if (status === "running") return RUNNING;
  const read = (metric: string): number =>
    readNumber(metrics.findLast(({ name }) => name === metric)?.value ?? "");
  const value = read(objective.metric);
  if (status === "failed" || Number.isNaN(value)) return FAILED;
  return {
    state: TrialState.finished,
    loss: objective.direction === "minimize" ? value + 0 : 0 - value,
    metrics: further.map(read),
  };
}

/** The trial in the space's terms, or the reason why it is not of this experiment. */
export function readTrial(
  space: Space,
  objective: Objective,
  trial: TrialReport,
  furtherMetrics: readonly string[] = [],
): { point: Point; outcome: Outcome } | string {
  if (trial.objectiveMetric !== "" && trial.objectiveMetric !== objective.metric) {
    return `its objective is ${quote(trial.objectiveMetric)}, not ${quote(objective.metric)}`;
  }
  const point = space.read(trial.assignments);
  return typeof point === "string" ? point : { point, outcome: outcomeOf(trial, objective, furtherMetrics) };
}
