import { kernels } from "../numerics/wasm/kernels.js";
import { allocate, type Block } from "../numerics/wasm/scratch.js";

/** The covariance function, whose formula is in ../numerics/assembly/covariance.ts. */
export interface Hyperparameters {
  /** The variance of the part in which parameters act together. */
  readonly joint: number;
  /** The variance of the part that is a sum of one effect per parameter. */
  readonly additive: number;
  readonly noise: number;
  /** 1/ℓ² for each parameter's length scale ℓ. */
  readonly weights: Float64Array;
}

/** Hyperparameters laid out for the compiled kernels. */
export class Kernel {
  readonly dimensions: number;
  readonly address: number;
  /** The prior variance at any point. */
  variance = 0;
  noise = 0;
  private readonly values: Float64Array;

  constructor(dimensions: number) {
    this.dimensions = dimensions;
    ({ address: this.address, values: this.values } = allocate(1, dimensions + 2));
  }

  set({ joint, additive, noise, weights }: Hyperparameters): this {
    this.values[0] = joint;
    this.values[1] = additive / this.dimensions;
    this.values.set(weights, 2);
    this.variance = joint + additive;
    this.noise = noise;
    return this;
  }

  /** Writes U, where UᵀU = K + noise·I over the first `size` points. False if rounding makes that fail. */
  factorize(points: Block, size: number, factor: Block, slopes?: Block): boolean {
    factor.values.fill(0, 0, size * factor.width);
    for (let j = 0; j < size; j++) {
      const out = factor.address + j * factor.stride;
      const slopesOut = slopes ? slopes.address + j * slopes.stride : 0;
      const x = points.address + 8 * j;
      kernels.covariances(
        this.address,
        this.dimensions,
        x,
        points.stride,
        points.address,
        points.stride,
        j & ~1,
        size,
        out,
        slopesOut,
      );
      factor.values[j * factor.width + j] = this.variance + this.noise;
    }
    return kernels.cholesky(factor.address, factor.stride, size) !== 0;
  }
}
