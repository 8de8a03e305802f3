import { minimize } from "../numerics/lbfgs.js";
import { withScratch } from "../numerics/wasm/scratch.js";
import type { Space } from "../space/space.js";
import type { Hyperparameters } from "./kernel.js";
import { fromLogs, Likelihood, type Observations } from "./likelihood.js";

/** A normal prior on a hyperparameter's logarithm, and the bounds of the hyperparameter itself. */
interface Prior {
  readonly median: number;
  readonly spread: number;
  readonly least: number;
  readonly most: number;
}

function priorsFor({ parameters, dimensions }: Space): Prior[] {
  const joint = { median: 1, spread: 1, least: 1e-3, most: 30 };
  const additive = { ...joint, median: 1.5 };
  const noise = { median: 0.003, spread: 2, least: 1e-6, most: 2 };
  // Length scales grow as √d, so that far points stay related in many dimensions (Hvarfner et al. 2024).
  const weights = parameters.map(({ ordered }) => ({
    median: (ordered ? 16 : 2) / dimensions,
    spread: 0.9,
    least: 1e-4,
    most: 2500,
  }));
  return [joint, additive, noise, ...weights];
}

/** The most probable hyperparameters. The search starts from `start`, or else from the prior. */
export function fitHyperparameters(
  space: Space,
  observations: Observations,
  start?: Hyperparameters,
): Hyperparameters {
  const priors = priorsFor(space);
  const centres = Float64Array.from(priors, ({ median }) => Math.log(median));
  return withScratch(() => {
    const likelihood = new Likelihood(observations);
    const { x } = minimize({
      evaluate(logs: Float64Array, gradient: Float64Array): number {
        let cost = likelihood.cost(logs, gradient);
        for (let i = 0; i < logs.length; i++) {
          const pull = (logs[i] - centres[i]) / priors[i].spread ** 2;
          cost += 0.5 * pull * (logs[i] - centres[i]);
          gradient[i] += pull;
        }
        return cost;
      },
      start: start
        ? Float64Array.of(start.joint, start.additive, start.noise, ...start.weights).map(Math.log)
        : centres,
      lower: Float64Array.from(priors, ({ least }) => Math.log(least)),
      upper: Float64Array.from(priors, ({ most }) => Math.log(most)),
      maxEvaluations: 10,
      tolerance: 0.02,
      firstStep: 1,
    });
    return fromLogs(x);
  });
}
