import { clamp } from "../numerics/basics.js";
import { normalCdf, normalQuantile } from "../numerics/normal.js";
import type { Distribution, Parameter } from "./parameter.js";

export interface Interval {
  readonly low: number;
  readonly high: number;
}

export interface Scale extends Pick<Parameter, "bell" | "quantile"> {
  positionOf(value: number): number;
  valueAt(position: number): number;
}

export function isLogarithmic(distribution: Distribution): boolean {
  return distribution === "logUniform" || distribution === "logNormal";
}

/**
 * Maps `edges` onto [0, 1]. The normal kinds follow Katib: the mean is the middle of `bounds`, and the
 * standard deviation a sixth of their width. Unlike Katib's, they are cut off at the edges.
 */
export function makeScale(distribution: Distribution, bounds: Interval, edges: Interval): Scale {
  const logarithmic = isLogarithmic(distribution);
  // Halving keeps the width finite for bounds near the largest double.
  const warp = logarithmic ? Math.log : (value: number): number => value / 2;
  const unwarp = logarithmic ? Math.exp : (half: number): number => half * 2;
  const start = warp(edges.low);
  const width = warp(edges.high) - start;
  const positionOf = (value: number): number => (width > 0 ? (warp(value) - start) / width : 0.5);
  const valueAt = (position: number): number => unwarp(start + position * width);

  const [low, high] = [positionOf(bounds.low), positionOf(bounds.high)];
  if (distribution === "uniform" || distribution === "logUniform" || !(high > low)) {
    return { positionOf, valueAt, quantile: (share) => share };
  }
  const bell = { mean: (low + high) / 2, stdDev: (high - low) / 6 };
  const before = normalCdf(-bell.mean / bell.stdDev);
  const inside = normalCdf((1 - bell.mean) / bell.stdDev) - before;
  const quantile = (share: number): number =>
    clamp(bell.mean + bell.stdDev * normalQuantile(before + share * inside), 0, 1);
  return { positionOf, valueAt, bell, quantile };
}
