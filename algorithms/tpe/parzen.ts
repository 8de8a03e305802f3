import { logAdd } from "../numerics/basics.js";
import { LOG_ROOT_TWO_PI, normalLogPdf } from "../numerics/normal.js";
import { kernels } from "../numerics/wasm/kernels.js";
import { allocate, type Block, setColumn } from "../numerics/wasm/scratch.js";
import type { Space } from "../space/space.js";

/** The log density, in positions, of the distributions that the user gave. */
function logPrior({ parameters }: Space, positions: Float64Array): number {
  let sum = 0;
  for (let i = 0; i < parameters.length; i++) {
    const { ordered, levels, bell } = parameters[i];
    if (!ordered) sum -= Math.log(levels);
    else if (bell) sum += normalLogPdf((positions[i] - bell.mean) / bell.stdDev) - Math.log(bell.stdDev);
  }
  return sum;
}

export interface ParzenShape {
  /** For an ordered parameter, a kernel's standard deviation. Otherwise, the chance of a fresh draw. */
  readonly widths: Float64Array;
  readonly priorWeight: number;
  readonly capacity: number;
}

/** A mixture of the prior and one kernel per trial. It lives in scratch memory. */
export class Parzen {
  private readonly space: Space;
  private readonly shape: ParzenShape;
  private readonly centres: Block;
  private readonly costs: Block;
  private readonly precisions: Block;
  private readonly x: Block;
  private readonly scratch: Block;
  /** The log density of a kernel at its centre. */
  private readonly logPeak: number = 0;
  private size = 0;
  private totalWeight: number;

  constructor(space: Space, shape: ParzenShape) {
    this.space = space;
    this.shape = shape;
    this.totalWeight = shape.priorWeight;
    this.centres = allocate(space.dimensions, shape.capacity);
    this.costs = allocate(1, shape.capacity);
    this.costs.values.fill(Infinity);
    this.precisions = allocate(1, space.dimensions);
    this.x = allocate(1, space.dimensions);
    this.scratch = allocate(1, shape.capacity);
    for (const [i, { ordered, levels }] of space.parameters.entries()) {
      const width = shape.widths[i];
      const own = 1 - width + width / levels;
      this.precisions.values[i] = ordered ? 0.5 / width ** 2 : Math.log((own * levels) / width);
      this.logPeak += ordered ? -Math.log(width) - LOG_ROOT_TWO_PI : Math.log(own);
    }
  }

  /** Does nothing once the mixture is full. */
  add(positions: Float64Array, weight: number): void {
    if (this.size === this.shape.capacity) return;
    setColumn(this.centres, this.size, positions);
    this.costs.values[this.size++] = -Math.log(weight);
    this.totalWeight += weight;
  }

  logDensity(positions: Float64Array): number {
    const { space, centres, size } = this;
    const prior = Math.log(this.shape.priorWeight) + logPrior(space, positions);
    this.x.values.set(positions);
    const trials =
      size === 0
        ? -Infinity
        : kernels.logMixture(
            this.x.address,
            space.dimensions,
            this.precisions.address,
            centres.address,
            centres.stride,
            size,
            this.costs.address,
            this.scratch.address,
          );
    return logAdd(prior, trials + this.logPeak) - Math.log(this.totalWeight);
  }
}
