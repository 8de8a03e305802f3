// A stand-in for Katib's controller. test/go runs the real client.
import { randomUUID } from "node:crypto";
import { expect } from "vitest";
import { beta } from "./wire.js";

export const double = (name, min, max, more = {}) => ({
  name,
  parameterType: "double",
  feasibleSpace: { min: `${min}`, max: `${max}`, ...more },
});
export const int = (name, min, max, more = {}) => ({ ...double(name, min, max, more), parameterType: "int" });
export const list = (name, entries, parameterType = "categorical") => ({
  name,
  parameterType,
  feasibleSpace: { list: entries.map(String) },
});

const constantCase = (word) => word?.replace(/[A-Z]/g, "_$&").toUpperCase();
export const pairs = (object) =>
  Object.entries(object).map(([name, value]) => ({ name, value: String(value) }));
export const unpair = (entries) => Object.fromEntries(entries.map(({ name, value }) => [name, value]));
export const pointsOf = (reply) => reply.parameterAssignments.map(({ assignments }) => unpair(assignments));

/** An experiment spelt as in Katib's YAML, as its wire message. */
export function wireExperiment({
  name = "test",
  algorithm,
  settings = {},
  parameters,
  objective = {},
  parallelTrialCount = 1,
  maxTrialCount = 0,
}) {
  const specs = parameters.map(({ name, parameterType, feasibleSpace }) => ({
    name,
    parameterType: constantCase(parameterType),
    feasibleSpace: feasibleSpace && {
      ...feasibleSpace,
      distribution: constantCase(feasibleSpace.distribution),
    },
  }));
  return {
    name,
    spec: {
      parameterSpecs: { parameters: specs },
      objective: {
        type: constantCase(objective.type ?? "minimize"),
        objectiveMetricName: objective.objectiveMetricName ?? "loss",
        additionalMetricNames: objective.additionalMetricNames,
      },
      algorithm: { algorithmName: algorithm, algorithmSettings: pairs(settings) },
      parallelTrialCount,
      maxTrialCount,
    },
  };
}

export function wireTrial(point, condition, value, metric = "loss") {
  return {
    name: `test-${randomUUID().slice(0, 8)}`,
    spec: { objective: { objectiveMetricName: metric }, parameterAssignments: { assignments: pairs(point) } },
    status: { condition, observation: { metrics: value === undefined ? [] : pairs({ [metric]: value }) } },
  };
}

export function suggestionRequest(experiment, trials, count, issued = trials.length) {
  return {
    experiment: wireExperiment(experiment),
    trials,
    currentRequestNumber: count,
    totalRequestNumber: issued + count,
  };
}

/**
 * Runs an experiment until `maxTrialCount` trials have ended, the oldest `burst` at a time, and returns its points.
 * `finish(point, ordinal)` gives a number, or { condition, value, metrics }, or { hidden: true }.
 */
export async function play(experiment, send, finish, { burst = 1, storesSettings = true } = {}) {
  const { parallelTrialCount = 1, maxTrialCount } = experiment;
  const metric = experiment.objective?.objectiveMetricName;
  const settings = { ...experiment.settings };
  const points = [];
  const trials = [];
  for (let ended = 0; ended < maxTrialCount; ) {
    const count = Math.min(parallelTrialCount + ended, maxTrialCount) - points.length;
    if (count > 0) {
      const request = suggestionRequest(
        { ...experiment, settings },
        trials.filter(Boolean),
        count,
        points.length,
      );
      const { code, message, reply } = await send(beta.GetSuggestions, request);
      expect({ code, message }).toEqual({ code: "OK" });
      expect(reply.parameterAssignments).toHaveLength(count);
      if (storesSettings) Object.assign(settings, unpair(reply.algorithm.algorithmSettings));
      for (const [i, point] of pointsOf(reply).entries()) {
        const { trialName } = reply.parameterAssignments[i];
        points.push(point);
        trials.push({
          ...wireTrial(point, "RUNNING", undefined, metric),
          ...(trialName && { name: trialName }),
        });
      }
    }
    for (const last = Math.min(ended + burst, points.length); ended < last; ended++) {
      const result = finish(points[ended], ended + 1);
      const {
        condition = "SUCCEEDED",
        value,
        hidden,
      } = typeof result === "number" ? { value: result } : result;
      trials[ended] = hidden
        ? undefined
        : { ...wireTrial(points[ended], condition, value, metric), name: trials[ended].name };
      trials[ended]?.status.observation.metrics.push(...pairs(result.metrics ?? {}));
    }
  }
  return points;
}

/** A smooth function of any space. */
export function smoothObjective(parameters) {
  return (point) =>
    parameters.reduce((sum, { name, feasibleSpace: { min, max, list } }) => {
      const share = list ? list.indexOf(point[name]) / list.length : (point[name] - min) / (max - min || 1);
      return sum + (share - 0.37) ** 2;
    }, 0);
}
