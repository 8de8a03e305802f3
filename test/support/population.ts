import { expect } from "vitest";
import { pbt } from "../../algorithms/pbt/index.js";
import { double, suggestionRequest, unpair, wireTrial } from "./katib.js";
import { beta, inProcess } from "./wire.js";

const LABELS = "pbt.suggestion.katib.kubeflow.org";

/** A pbt experiment whose trials the test ends one by one. Every call goes to a new responder. */
export class PopulationRun {
  trials = [];
  warnings = [];

  constructor({ settings = {}, volume = undefined, send = undefined, ...more } = {}) {
    this.send = send ?? ((method, request) => inProcess(pbt, { volume })(method, request));
    this.experiment = {
      algorithm: "pbt",
      parameters: [double("x", 1, 100)],
      parallelTrialCount: 5,
      ...more,
      settings: {
        suggestion_trial_dir: "/ckpt/",
        n_population: 5,
        truncation_threshold: 0.2,
        resample_probability: 0,
        random_state: 1,
        ...settings,
      },
    };
  }

  /** Listed as Katib lists them: with no labels, and without the hidden ones. */
  get listed() {
    return this.trials
      .filter(({ condition }) => condition !== "HIDDEN")
      .map(({ name, point, condition, loss }) => ({ ...wireTrial(point, condition, loss), name }));
  }

  request(count, strangers = []) {
    return suggestionRequest(this.experiment, [...strangers, ...this.listed], count, this.trials.length);
  }

  /** The trials of a reply that is then lost. */
  async peek(count, strangers = []) {
    const { code, message, reply, warnings } = await this.send(
      beta.GetSuggestions,
      this.request(count, strangers),
    );
    expect({ code, message }).toEqual({ code: "OK" });
    this.warnings = warnings;
    this.offered = unpair(reply.algorithm.algorithmSettings);
    return reply.parameterAssignments.map(({ trialName, labels, assignments }) => ({
      name: trialName,
      member: Number(/-m(\d+)-g\d/.exec(trialName)[1]),
      generation: Number(labels[`${LABELS}/generation`]),
      parent: labels[`${LABELS}/parent`],
      point: unpair(assignments),
      condition: "RUNNING",
    }));
  }

  async ask(count) {
    const added = await this.peek(count);
    Object.assign(this.experiment.settings, this.offered);
    this.trials.push(...added);
    return added;
  }
}

/** A result is a loss, or a condition such as "FAILED" or "HIDDEN". */
export function end(trials, results) {
  results.forEach((result, i) => {
    Object.assign(
      trials[i],
      typeof result === "number" ? { condition: "SUCCEEDED", loss: result } : { condition: result },
    );
  });
}
