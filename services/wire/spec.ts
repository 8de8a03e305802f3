import type { ExperimentSpec, Objective } from "../../algorithms/experiment.js";
import { InputError } from "../../algorithms/input-error.js";
import {
  type Distribution,
  type ParameterSpec,
  type ParameterType,
  parameterError,
} from "../../algorithms/space/parameter.js";
import type * as wire from "../../proto/generated/katib/v1beta1.js";

// Each word stands at its number on the wire.
export const PARAMETER_TYPES: readonly (ParameterType | undefined)[] = [
  undefined,
  "double",
  "int",
  "discrete",
  "categorical",
];
export const DISTRIBUTIONS: readonly Distribution[] = [
  "uniform",
  "uniform",
  "logUniform",
  "normal",
  "logNormal",
];
export const DIRECTIONS: readonly (Objective["direction"] | undefined)[] = [
  undefined,
  "minimize",
  "maximize",
];

function parameterOf({ name, parameterType, feasibleSpace }: wire.ParameterSpec): ParameterSpec {
  const type = PARAMETER_TYPES[parameterType];
  if (type === undefined) {
    const problem = `must be double, int, discrete or categorical, got an unknown type (${parameterType})`;
    throw parameterError({ name }, "parameterType", problem);
  }
  if (feasibleSpace === undefined) throw parameterError({ name }, "feasibleSpace", "is required, got none");
  const distribution = DISTRIBUTIONS[feasibleSpace.distribution];
  if (distribution === undefined) {
    const problem = `must be uniform, logUniform, normal or logNormal, got an unknown kind (${feasibleSpace.distribution})`;
    throw parameterError({ name }, "feasibleSpace.distribution", problem);
  }
  const { min, max, step, list } = feasibleSpace;
  return { name, type, min, max, step, list, distribution };
}

export function specOf(spec: wire.ExperimentSpec): ExperimentSpec {
  const parameters = spec.parameterSpecs?.parameters ?? [];
  if (parameters.length === 0 && spec.nasConfig !== undefined) {
    throw new InputError(
      "nasConfig",
      "architecture search is not served; give parameters, or use Katib's enas or darts",
    );
  }
  const direction = DIRECTIONS[spec.objective?.type ?? 0];
  if (spec.objective === undefined || direction === undefined) {
    const got = spec.objective ? `an unknown type (${spec.objective.type})` : "no objective";
    throw new InputError("objective.type", `must be minimize or maximize, got ${got}`);
  }
  return {
    parameters: parameters.map(parameterOf),
    objective: {
      direction,
      metric: spec.objective.objectiveMetricName,
      additionalMetrics: spec.objective.additionalMetricNames,
    },
    settings: spec.algorithm?.algorithmSettings ?? [],
    maxTrials: spec.maxTrialCount,
    parallelTrials: spec.parallelTrialCount,
  };
}
