import type { Algorithm, Search } from "./algorithm.js";
import { readSettings } from "./features.js";
import { withHeadStart } from "./head-start/head-start.js";
import { InputError, quote } from "./input-error.js";
import { limits } from "./limits.js";
import { parseRules } from "./rules/rules.js";
import type { NamedText } from "./settings.js";
import type { ParameterSpec } from "./space/parameter.js";
import { parseSpace, Space } from "./space/space.js";

export interface Objective {
  readonly direction: "minimize" | "maximize";
  readonly metric: string;
  /** The other metrics that trials report. */
  readonly additionalMetrics?: readonly string[];
}

/** An experiment as the user wrote it, in no protocol's terms. A trial count of 0 means that none was given. */
export interface ExperimentSpec {
  readonly parameters: readonly ParameterSpec[];
  readonly objective: Objective;
  readonly settings: readonly NamedText[];
  readonly maxTrials: number;
  readonly parallelTrials: number;
}

export interface Plan {
  readonly search: Search;
  readonly objective: Objective;
  /** Infinity when there is no limit. */
  readonly maxTrials: number;
  readonly parallelTrials: number;
  readonly seed: string | undefined;
  readonly warnings: readonly string[];
}

export function checkSuggestionCount(field: string, count: number, dimensions: number): void {
  const most = Math.min(limits.suggestions, Math.floor(limits.replyValues / dimensions));
  if (count < 0 || count > most) {
    const reason = most < limits.suggestions ? ` with ${dimensions} parameters` : "";
    throw new InputError(field, `must be from 0 to ${most}${reason}, got ${count}`);
  }
}

/** Checks everything that the user wrote, and throws an InputError at the first fault. */
export function planExperiment(algorithm: Algorithm, spec: ExperimentSpec): Plan {
  const { objective } = spec;
  if (spec.settings.length > limits.settings) {
    throw new InputError(
      "algorithmSettings",
      `may have ${limits.settings} entries, got ${spec.settings.length}`,
    );
  }
  const warnings: string[] = [];
  const warn = (message: string): void => void warnings.push(message);
  const settings = readSettings(algorithm, spec.settings, warn);
  const plain = parseSpace(
    algorithm.ignoresDistributions
      ? spec.parameters.map((parameter) => ({ ...parameter, distribution: "uniform" }))
      : spec.parameters,
  );
  const hasRules = settings.conditions !== undefined || settings.forbidden !== undefined;
  const space = hasRules
    ? new Space(plain.parameters, (parameters) => parseRules(settings, parameters))
    : plain;
  if (objective.metric.trim() === "") {
    throw new InputError(
      "objective.objectiveMetricName",
      `must name a metric, got ${quote(objective.metric)}`,
    );
  }
  if (spec.maxTrials < 0)
    throw new InputError("maxTrialCount", `must not be negative, got ${spec.maxTrials}`);
  // Katib's first call asks for this many, and it would retry a refusal for ever.
  checkSuggestionCount("parallelTrialCount", spec.parallelTrials, space.dimensions);
  const parallelTrials = spec.parallelTrials || 1;
  const maxTrials = spec.maxTrials || Infinity;
  const own = algorithm.plan({ space, settings, objective, maxTrials, parallelTrials, warn });
  const search = withHeadStart(own, settings, objective, warn);
  return { search, objective, maxTrials, parallelTrials, seed: settings.random_state, warnings };
}
