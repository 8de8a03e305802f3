// The package's one JavaScript entry. Its declarations import nothing, so that they ship as one file.

import { hintFor, quote } from "../algorithms/input-error.js";
import { algorithms } from "../algorithms/registry.js";
import { type SuggestedTrial, Study as WireStudy } from "../services/client/study.js";
import type { Method } from "../services/job.js";
import { Responder } from "../services/worker/responder.js";
import { readValue, settingTexts, specOf } from "./translate.js";

/** Numbers from `min` to `max`, both included. */
export interface Range {
  readonly min: number;
  readonly max: number;
  readonly step?: number;
  readonly integer?: boolean;
  readonly distribution?: "uniform" | "logUniform" | "normal" | "logNormal";
}

export type Choices = readonly (string | number | boolean)[];
export type SearchSpace = Readonly<Record<string, Range | Choices>>;

export type ParametersOf<Space extends SearchSpace> = {
  readonly [Name in keyof Space]: Space[Name] extends Choices ? Space[Name][number] : number;
};

export interface StudyOptions<Space extends SearchSpace> {
  readonly space: Space;
  readonly direction: "minimize" | "maximize";
  /** The default is "auto". */
  readonly algorithm?: string;
  /** As in Katib's algorithmSettings. Lists and objects are passed on as JSON. */
  readonly settings?: Readonly<Record<string, string | number | object>>;
  /** Further metrics, which the settings `constraints` and `objectives` may name. The objective's own name is "value". */
  readonly metrics?: readonly string[];
  /** Lets the algorithm plan ahead. It does not stop `ask`. */
  readonly maxTrials?: number;
}

export interface Trial<Space extends SearchSpace> {
  readonly number: number;
  readonly parameters: ParametersOf<Space>;
}

export interface Study<Space extends SearchSpace> {
  /** The next trial. Those not yet told count as running, so several may be under way. */
  ask(): Trial<Space>;
  /** Ends a trial. A value that is not finite means that it failed. */
  tell(trial: Trial<Space>, value: number, metrics?: Readonly<Record<string, number>>): void;
  /** The trial with the best value so far, whatever its other metrics. */
  readonly best: (Trial<Space> & { readonly value: number }) | undefined;
}

/** Throws an Error that names the field, if the space or a setting is bad. */
export function createStudy<const Space extends SearchSpace>(options: StudyOptions<Space>): Study<Space> {
  const { space, direction, algorithm: name = "auto", maxTrials = 0 } = options;
  const offered = algorithms.filter((known) => known.name !== "pbt");
  const algorithm = offered.find((known) => known.name === name);
  if (!algorithm)
    throw new Error(
      `algorithm: none is named ${quote(name)}; ${hintFor(
        name,
        offered.map((known) => known.name),
      )}`,
    );
  if (direction !== "minimize" && direction !== "maximize") {
    throw new Error(`direction: must be "minimize" or "maximize", got ${quote(String(direction))}`);
  }
  if (!Number.isInteger(maxTrials) || maxTrials < 0 || maxTrials >= 2 ** 31) {
    throw new Error(`maxTrials: must be a whole number from 0 to 2³¹, got ${maxTrials}`);
  }

  const responder = new Responder(algorithm, { aliases: [], cacheBytes: 2 ** 26 });
  const call = (method: Method, bytes: Uint8Array): Uint8Array => {
    const answer = responder.answer({ protocol: "v1beta1", method, bytes });
    if (answer.code !== "OK") throw new Error(answer.message);
    return answer.bytes;
  };
  const study = new WireStudy(
    {
      name: "study",
      algorithm: name,
      parameters: Object.entries(space).map(([parameter, values]) => specOf(parameter, values)),
      objective: { direction, metric: "value", additionalMetrics: options.metrics },
      settings: settingTexts(options.settings ?? {}),
      maxTrials,
      parallelTrials: 1,
    },
    async (method, bytes) => call(method, bytes),
  );
  call("ValidateAlgorithmSettings", study.request(0));

  const running = new Map<number, SuggestedTrial>();
  let best: Study<Space>["best"];
  return {
    ask(): Trial<Space> {
      const [trial] = study.accept(call("GetSuggestions", study.request(1)), 1);
      running.set(trial.number, trial);
      const entries = trial.assignments.map((assigned) => [
        assigned.name,
        readValue(space[assigned.name], assigned.value),
      ]);
      return { number: trial.number, parameters: Object.fromEntries(entries) };
    },
    tell(trial: Trial<Space>, value: number, metrics?: Readonly<Record<string, number>>): void {
      const started = running.get(trial.number);
      if (!started) throw new Error(`trial: number ${trial.number} is not running in this study`);
      if (typeof value !== "number") throw new Error(`value: must be a number, got ${quote(String(value))}`);
      study.tell(started, value, metrics);
      running.delete(trial.number);
      const isBetter = !best || (direction === "minimize" ? value < best.value : value > best.value);
      if (Number.isFinite(value) && isBetter) best = { ...trial, value };
    },
    get best(): Study<Space>["best"] {
      return best;
    },
  };
}
