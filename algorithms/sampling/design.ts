import { clamp } from "../numerics/basics.js";
import type { Point, Space } from "../space/space.js";
import type { Proposer } from "./batch.js";
import { Random } from "./random.js";

const LARGEST_BLOCK = 64;

/**
 * A space-filling start: Latin hypercubes of `size` points, one after another (McKay et al. 1979).
 * Each parameter is cut into equally likely slices, and a block visits every slice once.
 */
export function latinHypercube(space: Space, seed: string, size: number): Proposer {
  const blockSize = clamp(size, 4, LARGEST_BLOCK);
  let block = -1;
  let slices: number[][] = [];
  return (_batch, random, number) => {
    if (block !== Math.floor(number / blockSize)) {
      block = Math.floor(number / blockSize);
      const shuffler = new Random(seed, "design", block);
      slices = space.parameters.map(() => shuffler.permutation(blockSize));
    }
    return space.pointAt(
      space.parameters.map((parameter, i) =>
        parameter.quantile((slices[i][number % blockSize] + random.uniform()) / blockSize),
      ),
    );
  };
}

/** People lay a range around the value that they expect, so its middle is the best first guess. */
export function nearCentre(space: Space, random: Random): Point {
  return space.pointAt(
    space.parameters.map(({ ordered, quantile }) =>
      quantile(ordered ? 0.45 + 0.1 * random.uniform() : random.uniform()),
    ),
  );
}
