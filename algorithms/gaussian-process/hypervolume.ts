// Expected hypervolume improvement (Emmerich et al. 2006), for independent models. It is the integral of
// P(Y ≤ z) over the region that no trial dominates. Over a box, that is a product of one factor per objective.
import { normalLogCdf } from "../numerics/normal.js";
import type { Posterior, Prediction } from "./posterior.js";
import type { Slope, Surface } from "./surface.js";

/** A target per objective. */
export type Vector = readonly number[];

interface Box {
  readonly lower: Vector;
  readonly upper: Vector;
}

/** By the number of objectives, the points that keep the boxes to a few hundred at most. */
const MOST_POINTS = [0, 1, 64, 24, 12];
/** How far the region reaches past the front's worst values: a share of its span, or else in targets. */
const MARGIN = { share: 0.2, least: 0.3 };
/** A constant objective has no spread, which would leave every box with no volume. */
const LEAST_SPREAD = 0.01;
const STEP = 1e-4;

/** The points that no other dominates, in their order. Of equal ones, the first. */
export function frontOf(points: readonly Vector[]): Vector[] {
  const covers = (a: Vector, b: Vector): boolean => a.every((value, i) => value <= b[i]);
  let front: Vector[] = [];
  for (const point of points) {
    if (!front.some((other) => covers(other, point)))
      front = [...front.filter((other) => !covers(point, other)), point];
  }
  return front;
}

/** Cuts the undominated region below `reference` into slabs along the first axis, and each slab likewise. */
function openBoxes(points: readonly Vector[], reference: Vector): Box[] {
  const sorted = frontOf(points).sort((a, b) => a[0] - b[0]);
  const ends = [-Infinity, ...sorted.map(([first]) => first), reference[0]];
  if (reference.length === 1) return [{ lower: [ends[0]], upper: [ends[1]] }];
  return ends.slice(1).flatMap((end, i) => {
    if (end <= ends[i]) return [];
    const below = sorted.slice(0, i).map((point) => point.slice(1));
    return openBoxes(below, reference.slice(1)).map(({ lower, upper }) => ({
      lower: [ends[i], ...lower],
      upper: [end, ...upper],
    }));
  });
}

/**
 * Volume is measured in the metric itself, y = exp(s·target), which is log-normal. With z = (t − μ)/σ,
 *   ∫ P(Y ≤ y) dy, up to exp(s·t),  =  exp(s·t)·Φ(z) − exp(s·μ + s²σ²/2)·Φ(z − s·σ).
 * This gives its logarithm.
 */
function logIntegral(target: number, { mean, stdDev }: Prediction, spread: number): number {
  if (target === -Infinity) return target;
  const [z, width] = [(target - mean) / stdDev, spread * stdDev];
  const logShare = normalLogCdf(z);
  const logRatio = width * (width / 2 - z) + normalLogCdf(z - width) - logShare;
  return spread * target + logShare + Math.log(Math.max(-Math.expm1(logRatio), 1e-15));
}

/** The logarithm of the volume below `reference` that a point is expected to add to the front's. */
export function logVolumeGain(
  front: readonly Vector[],
  reference: Vector,
  spreads: readonly number[],
): (predictions: readonly Prediction[]) => number {
  const boxes = openBoxes(front, reference);
  const axes = reference.map((end, i) => {
    const cuts = [-Infinity, ...front.map((point) => point[i]), end];
    return {
      cuts,
      lower: boxes.map(({ lower }) => cuts.indexOf(lower[i])),
      upper: boxes.map(({ upper }) => cuts.indexOf(upper[i])),
    };
  });
  const terms = new Float64Array(boxes.length);
  return (predictions) => {
    terms.fill(0);
    for (const [i, { cuts, lower, upper }] of axes.entries()) {
      const logs = cuts.map((cut) => logIntegral(cut, predictions[i], spreads[i]));
      for (let box = 0; box < terms.length; box++) {
        const top = logs[upper[box]];
        terms[box] += top + Math.log(Math.max(-Math.expm1(logs[lower[box]] - top), 1e-15));
      }
    }
    const largest = Math.max(...terms);
    return largest + Math.log(terms.reduce((sum, term) => sum + Math.exp(term - largest), 0));
  };
}

function referenceOf(front: readonly Vector[], spreads: readonly number[]): Vector {
  return spreads.map((spread, i) => {
    const targets = front.map((point) => point[i]);
    const worst = Math.max(...targets);
    const span = -Math.expm1(spread * (Math.min(...targets) - worst));
    return worst + Math.max(Math.log1p(MARGIN.share * span) / spread, MARGIN.least);
  });
}

/** Of a long front, only the first points count, so they should be spread along it. */
export function hypervolumeSurface(
  posteriors: readonly Posterior[],
  warpSpreads: readonly number[],
  wholeFront: readonly Vector[],
): Surface {
  const spreads = warpSpreads.map((spread) => Math.max(spread, LEAST_SPREAD));
  const front = wholeFront.slice(0, MOST_POINTS[posteriors.length]);
  const gain = logVolumeGain(front, referenceOf(front, spreads), spreads);
  return {
    scoreAll(pool: readonly Float64Array[]): Float64Array {
      const byObjective = posteriors.map((posterior) => posterior.predictAll(pool));
      return Float64Array.from(pool, (_, place) =>
        gain(byObjective.map((predictions) => predictions[place])),
      );
    },
    slopeAt(positions: Float64Array): Slope {
      const predictions = posteriors.map((posterior) => posterior.predict(positions));
      const score = gain(predictions);
      const slopes = new Float64Array(positions.length);
      for (const [i, { mean, stdDev }] of predictions.entries()) {
        const step = STEP * stdDev;
        const byMean = (gain(predictions.with(i, { mean: mean + step, stdDev })) - score) / step;
        const byStdDev = (gain(predictions.with(i, { mean, stdDev: stdDev + step })) - score) / step;
        const part = posteriors[i].gradient(byMean, byStdDev / (2 * stdDev));
        for (let k = 0; k < slopes.length; k++) slopes[k] += part[k];
      }
      return { score, slopes };
    },
  };
}
