import { dot } from "../numerics/basics.js";
import { kernels } from "../numerics/wasm/kernels.js";
import { allocate, type Block, setColumn } from "../numerics/wasm/scratch.js";
import { type Hyperparameters, Kernel } from "./kernel.js";
import type { Observations } from "./likelihood.js";

export interface Prediction {
  readonly mean: number;
  readonly stdDev: number;
}

/** Points are predicted this many at a time, which keeps their covariances in the processor's cache. */
const GROUP = 32;
const LEAST_VARIANCE = 1e-12;

/** A Gaussian process given its data (Rasmussen and Williams 2006, algorithm 2.1). It lives in scratch memory. */
export class Posterior {
  size: number;
  readonly capacity: number;
  private readonly kernel: Kernel;
  private readonly points: Block;
  private readonly factor: Block;
  /** U⁻ᵀy. */
  private readonly whitened: Block;
  private readonly queries: Block;
  private readonly cross: Block;
  private readonly moments: Block;
  private readonly x: Block;
  /** U⁻ᵀk, and the kernel's slopes, at the point last given to `predict`. */
  private readonly reach: Block;
  private readonly slopes: Block;

  /** `spare` is the room left for `observe`. */
  constructor({ positions, targets }: Observations, hyperparameters: Hyperparameters, spare: number) {
    const dimensions = hyperparameters.weights.length;
    const size = positions.length;
    this.size = size;
    this.capacity = size + spare;
    this.kernel = new Kernel(dimensions).set(hyperparameters);
    this.points = allocate(dimensions, this.capacity);
    this.factor = allocate(this.capacity, this.capacity);
    this.whitened = allocate(1, this.capacity);
    this.queries = allocate(dimensions, GROUP);
    this.cross = allocate(this.capacity, GROUP);
    this.moments = allocate(2, GROUP);
    this.x = allocate(1, dimensions);
    this.reach = allocate(1, this.capacity);
    this.slopes = allocate(1, this.capacity);

    for (let j = 0; j < size; j++) setColumn(this.points, j, positions[j]);
    while (!this.kernel.factorize(this.points, size, this.factor)) {
      if (!(this.kernel.noise < 1e3)) throw new Error("The covariance matrix cannot be factorised");
      this.kernel.noise *= 10;
    }
    this.whitened.values.set(targets);
    kernels.solveForward(this.factor.address, this.factor.stride, size, this.whitened.address);
  }

  predict(position: Float64Array): Prediction {
    const { kernel, points, factor, reach, size } = this;
    this.x.values.set(position);
    kernels.covariances(
      kernel.address,
      kernel.dimensions,
      this.x.address,
      8,
      points.address,
      points.stride,
      0,
      size,
      reach.address,
      this.slopes.address,
    );
    kernels.solveForward(factor.address, factor.stride, size, reach.address);
    const [values, whitened] = [reach.values, this.whitened.values];
    let mean = 0;
    let explained = 0;
    for (let j = 0; j < size; j++) {
      mean += values[j] * whitened[j];
      explained += values[j] * values[j];
    }
    return { mean, stdDev: this.stdDevAfter(explained) };
  }

  /** The gradient of byMean·μ + byVariance·σ² at the point just given to `predict`. A view, soon overwritten. */
  gradient(byMean: number, byVariance: number): Float64Array {
    const { kernel, points, factor, reach, size, x } = this;
    const [values, whitened] = [reach.values, this.whitened.values];
    for (let j = 0; j < size; j++) values[j] = byMean * whitened[j] - 2 * byVariance * values[j];
    values[size] = 0;
    kernels.solveBackward(factor.address, factor.stride, size, reach.address);
    kernels.inputGradient(
      kernel.address,
      kernel.dimensions,
      x.address,
      points.address,
      points.stride,
      size,
      reach.address,
      this.slopes.address,
      x.address,
    );
    return x.values;
  }

  /** Applies `score` to the prediction at each position, several times faster than `predict` would. */
  scoreAll(
    positions: readonly Float64Array[],
    score: (mean: number, stdDev: number) => number,
  ): Float64Array {
    const { kernel, points, factor, queries, cross, moments, size } = this;
    const scores = new Float64Array(positions.length);
    for (let first = 0; first < positions.length; first += GROUP) {
      const count = Math.min(GROUP, positions.length - first);
      for (let c = 0; c < count; c++) setColumn(queries, c, positions[first + c]);
      if (count < GROUP) cross.values.fill(0, 0, size * cross.width);
      for (let j = 0; j < size; j++) {
        kernels.covariances(
          kernel.address,
          kernel.dimensions,
          points.address + 8 * j,
          points.stride,
          queries.address,
          queries.stride,
          0,
          count,
          cross.address + j * cross.stride,
          0,
        );
      }
      kernels.solveColumns(factor.address, factor.stride, size, cross.address, cross.stride, count);
      kernels.columnMoments(
        cross.address,
        cross.stride,
        size,
        count,
        this.whitened.address,
        moments.address,
        moments.address + moments.stride,
      );
      for (let c = 0; c < count; c++) {
        scores[first + c] = score(moments.values[c], this.stdDevAfter(moments.values[moments.width + c]));
      }
    }
    return scores;
  }

  predictAll(positions: readonly Float64Array[]): Prediction[] {
    const predictions: Prediction[] = [];
    this.scoreAll(positions, (mean, stdDev) => predictions.push({ mean, stdDev }));
    return predictions;
  }

  /** yᵀA⁻¹y, for other targets y at the same points. */
  misfit(targets: Float64Array): number {
    const { factor, reach, size } = this;
    reach.values.set(targets);
    kernels.solveForward(factor.address, factor.stride, size, reach.address);
    const whitened = reach.values.subarray(0, size);
    return dot(whitened, whitened);
  }

  /** Adds a point in O(n²) by growing the factor. `targetOf` gives its value from the prediction there. */
  observe(position: Float64Array, targetOf: (prediction: Prediction) => number): void {
    const { factor, size } = this;
    if (size === this.capacity) return;
    const prediction = this.predict(position);
    const pivot = Math.sqrt(prediction.stdDev ** 2 + this.kernel.noise);
    setColumn(this.points, size, position);
    setColumn(factor, size, this.reach.values.subarray(0, size));
    factor.values[size * factor.width + size] = pivot;
    this.whitened.values[size] = (targetOf(prediction) - prediction.mean) / pivot;
    this.size++;
  }

  private stdDevAfter(explained: number): number {
    return Math.sqrt(Math.max(this.kernel.variance - explained, LEAST_VARIANCE));
  }
}
