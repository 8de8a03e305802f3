import { clamp, dot } from "./basics.js";

export interface BoxProblem {
  /** Returns the value at `x` and fills in `gradient`. Infinity marks a point to step back from. */
  evaluate(x: Float64Array, gradient: Float64Array): number;
  readonly start: Float64Array;
  readonly lower: Float64Array;
  readonly upper: Float64Array;
  /** Work is bounded by a count and never by the clock, so that results repeat. */
  readonly maxEvaluations: number;
  /** Stops after a step that gains less than this. */
  readonly tolerance: number;
  /** How far the first step, which knows no curvature, moves the steepest coordinate. */
  readonly firstStep: number;
}

interface Curvature {
  readonly step: Float64Array;
  readonly change: Float64Array;
  readonly product: number;
}

const MEMORY = 8;
const SUFFICIENT_DECREASE = 1e-4;

function addScaled(target: Float64Array, factor: number, source: Float64Array): void {
  for (let i = 0; i < target.length; i++) target[i] += factor * source[i];
}

/** The two-loop recursion (Nocedal and Wright 2006, algorithm 7.4): the inverse Hessian times `slope`. */
function newtonStep(slope: Float64Array, pairs: readonly Curvature[], firstStep: number): Float64Array {
  const result = slope.slice();
  const shares = new Float64Array(pairs.length);
  for (let i = pairs.length - 1; i >= 0; i--) {
    shares[i] = dot(pairs[i].step, result) / pairs[i].product;
    addScaled(result, -shares[i], pairs[i].change);
  }
  const newest = pairs.at(-1);
  const scale = newest
    ? newest.product / dot(newest.change, newest.change)
    : firstStep / slope.reduce((most, value) => Math.max(most, Math.abs(value)), 1e-12);
  for (let i = 0; i < result.length; i++) result[i] *= scale;
  for (let i = 0; i < pairs.length; i++) {
    addScaled(result, shares[i] - dot(pairs[i].change, result) / pairs[i].product, pairs[i].step);
  }
  return result;
}

/** Minimises inside a box by projected L-BFGS with a backtracking line search. */
export function minimize(problem: BoxProblem): { x: Float64Array; value: number } {
  const { lower, upper } = problem;
  const size = lower.length;
  let x = problem.start.map((value, i) => clamp(value, lower[i], upper[i]));
  let gradient = new Float64Array(size);
  let value = problem.evaluate(x, gradient);
  let evaluations = 1;
  const pairs: Curvature[] = [];
  const slope = new Float64Array(size);

  while (evaluations < problem.maxEvaluations && Number.isFinite(value)) {
    // A coordinate that presses against its bound sits this step out.
    for (let i = 0; i < size; i++)
      slope[i] = (gradient[i] > 0 ? x[i] <= lower[i] : x[i] >= upper[i]) ? 0 : gradient[i];
    const direction = newtonStep(slope, pairs, problem.firstStep);
    const next = new Float64Array(size);
    const nextGradient = new Float64Array(size);
    const step = new Float64Array(size);
    let nextValue = Infinity;
    for (let length = 1; evaluations < problem.maxEvaluations && length > 1e-3; length *= 0.3) {
      for (let i = 0; i < size; i++) {
        next[i] = slope[i] === 0 ? x[i] : clamp(x[i] - length * direction[i], lower[i], upper[i]);
        step[i] = next[i] - x[i];
      }
      const promised = dot(step, gradient);
      if (!(promised < 0)) continue;
      const trial = problem.evaluate(next, nextGradient);
      evaluations++;
      if (trial <= value + SUFFICIENT_DECREASE * promised) {
        nextValue = trial;
        break;
      }
    }
    if (nextValue === Infinity) {
      // Old curvature can mislead at a bound, so steepest descent gets a last try.
      if (pairs.splice(0).length === 0) break;
      continue;
    }
    const change = nextGradient.slice();
    for (let i = 0; i < size; i++) change[i] = slope[i] === 0 ? 0 : change[i] - gradient[i];
    const product = dot(step, change);
    if (product > 1e-12 && pairs.push({ step, change, product }) > MEMORY) pairs.shift();
    const gain = value - nextValue;
    [x, gradient, value] = [next, nextGradient, nextValue];
    if (gain < problem.tolerance) break;
  }
  return { x, value };
}
