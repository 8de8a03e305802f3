import { kernels } from "../numerics/wasm/kernels.js";
import { allocate, type Block, setColumn } from "../numerics/wasm/scratch.js";
import { type Hyperparameters, Kernel } from "./kernel.js";

export interface Observations {
  readonly positions: readonly Float64Array[];
  readonly targets: Float64Array;
}

/** Reads the vector (log joint, log additive, log noise, log w₁, log w₂, …). */
export function fromLogs(logs: Float64Array): Hyperparameters {
  const values = logs.map(Math.exp);
  return { joint: values[0], additive: values[1], noise: values[2], weights: values.subarray(3) };
}

/** The marginal likelihood of a zero-mean process (Rasmussen and Williams 2006, eqs. 5.8 and 5.9). */
export class Likelihood {
  private readonly targets: Float64Array;
  private readonly kernel: Kernel;
  private readonly points: Block;
  private readonly factor: Block;
  private readonly slopes: Block;
  private readonly scratch: Block;
  private readonly alpha: Block;
  private readonly weightSlopes: Block;

  constructor({ positions, targets }: Observations) {
    const size = positions.length;
    const dimensions = positions[0].length;
    this.targets = targets;
    this.kernel = new Kernel(dimensions);
    this.points = allocate(dimensions, size);
    for (let j = 0; j < size; j++) setColumn(this.points, j, positions[j]);
    this.factor = allocate(size, size);
    this.slopes = allocate(size, size);
    this.scratch = allocate(size, size);
    this.alpha = allocate(1, size);
    this.weightSlopes = allocate(1, dimensions);
  }

  /** Minus the log likelihood, less a constant. Fills in its gradient in `logs`. */
  cost(logs: Float64Array, gradient: Float64Array): number {
    const { kernel, points, factor, slopes, alpha, weightSlopes, targets } = this;
    const size = targets.length;
    const hyperparameters = fromLogs(logs);
    if (!kernel.set(hyperparameters).factorize(points, size, factor, slopes)) return Infinity;

    alpha.values.set(targets);
    kernels.solveForward(factor.address, factor.stride, size, alpha.address);
    let misfit = 0;
    let logDeterminant = 0;
    for (let j = 0; j < size; j++) {
      misfit += alpha.values[j] ** 2;
      logDeterminant += 2 * Math.log(factor.values[j * factor.width + j]);
    }
    kernels.solveBackward(factor.address, factor.stride, size, alpha.address);
    kernels.invert(factor.address, factor.stride, size, this.scratch.address);

    // With M = ααᵀ − A⁻¹, the log likelihood's slope in θ is ½·Σ M∘∂A/∂θ.
    let trace = 0;
    for (let j = 0; j < size; j++) trace += alpha.values[j] ** 2 - factor.values[j * factor.width + j];
    const offDiagonal = kernels.scaleGradient(
      kernel.address,
      kernel.dimensions,
      points.address,
      points.stride,
      size,
      alpha.address,
      factor.address,
      slopes.address,
      weightSlopes.address,
    );
    gradient[1] = -offDiagonal - 0.5 * trace * hyperparameters.additive;
    gradient[2] = -0.5 * trace * hyperparameters.noise;
    // The three variances make up A, and Σ M∘A = yᵀα − n.
    gradient[0] = -0.5 * (misfit - size) - gradient[1] - gradient[2];
    for (let i = 0; i < kernel.dimensions; i++) gradient[3 + i] = -weightSlopes.values[i];
    return 0.5 * (misfit + logDeterminant);
  }
}
