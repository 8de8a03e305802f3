// The Gaussian process's kernel and its derivatives. With tᵢ = wᵢ·gap(xᵢ, x′ᵢ) and r² = Σ tᵢ:
//   k = joint·(1 + √5·r + 5r²/3)·e^(−√5·r) + additive·Σ 1/(1 + tᵢ)
// The first term is Matérn 5/2. The second is a rational quadratic per parameter.
// `kernel` points at (joint, additive, w₁, w₂, …). Points are the columns of a matrix with a row per parameter.
import { at, decay, gap, mulAdd, rowAt, sumLanes } from "./lanes";

/**
 * Writes k between the point x and the columns from `first` (even) up to `last`. Unless `slopes` is 0,
 * it also writes the Matérn term's derivative in r² there.
 */
export function covariances(
  kernel: usize,
  dimensions: i32,
  x: usize,
  xStride: usize,
  points: usize,
  stride: usize,
  first: i32,
  last: i32,
  out: usize,
  slopes: usize,
): void {
  const joint = v128.load64_splat(kernel);
  const additive = v128.load64_splat(kernel, 8);
  const one = f64x2(1, 1);
  for (let column = first; column < last; column += 2) {
    let squared = f64x2(0, 0);
    let sum = f64x2(0, 0);
    for (let i = 0; i < dimensions; i++) {
      const distance = gap(
        v128.load64_splat(rowAt(x, xStride, i)),
        v128.load(at(rowAt(points, stride, i), column)),
      );
      const t = f64x2.mul(v128.load64_splat(at(kernel, i), 16), distance);
      squared = f64x2.add(squared, t);
      sum = f64x2.add(sum, f64x2.div(one, f64x2.add(one, t)));
    }
    // Beyond this the term is under 1e-23, and products of smaller ones would become slow subnormal numbers.
    const u = f64x2.pmin(f64x2.sqrt(f64x2.mul(squared, f64x2(5, 5))), f64x2(60, 60));
    const faded = f64x2.mul(joint, inline.always(decay(u)));
    const linear = f64x2.add(one, u);
    const matern = f64x2.mul(mulAdd(f64x2.mul(u, u), f64x2.splat(1.0 / 3), linear), faded);
    v128.store(at(out, column), mulAdd(additive, sum, matern));
    if (slopes !== 0)
      v128.store(at(slopes, column), f64x2.mul(f64x2.mul(linear, faded), f64x2.splat(-5.0 / 6)));
  }
}

/**
 * With M = ααᵀ − A⁻¹, writes Σ M∘∂K/∂θ over the pairs above the diagonal, for θ = log wᵢ, to out[i].
 * Returns the same sum for θ = log additive. `inverse` is overwritten.
 */
export function scaleGradient(
  kernel: usize,
  dimensions: i32,
  points: usize,
  stride: usize,
  size: i32,
  alpha: usize,
  inverse: usize,
  slopes: usize,
  out: usize,
): f64 {
  const additive = v128.load64_splat(kernel, 8);
  const one = f64x2(1, 1);
  let additiveSum = f64x2(0, 0);
  memory.fill(out, 0, dimensions << 3);
  for (let j = 0; j + 1 < size; j++) {
    const weights = rowAt(inverse, stride, j);
    const slopeRow = rowAt(slopes, stride, j);
    for (let k = j + 1; k < size; k++) {
      store<f64>(
        at(weights, k),
        load<f64>(at(alpha, j)) * load<f64>(at(alpha, k)) - load<f64>(at(weights, k)),
      );
    }
    // Pairs of columns may reach the diagonal and the padding, which must count for nothing.
    store<f64>(at(weights, j), 0);
    if (size & 1) store<f64>(at(weights, size), 0);
    for (let i = 0; i < dimensions; i++) {
      const coordinates = rowAt(points, stride, i);
      const x = v128.load64_splat(at(coordinates, j));
      const w = v128.load64_splat(at(kernel, i), 16);
      let sum = f64x2(0, 0);
      for (let k = (j + 1) & ~1; k < size; k += 2) {
        const weight = v128.load(at(weights, k));
        const t = f64x2.mul(w, gap(x, v128.load(at(coordinates, k))));
        const share = f64x2.div(one, f64x2.add(one, t));
        const term = f64x2.mul(additive, share);
        additiveSum = mulAdd(weight, term, additiveSum);
        sum = mulAdd(
          f64x2.mul(weight, t),
          f64x2.sub(v128.load(at(slopeRow, k)), f64x2.mul(term, share)),
          sum,
        );
      }
      store<f64>(at(out, i), load<f64>(at(out, i)) + sumLanes(sum));
    }
  }
  return sumLanes(additiveSum);
}

/** Writes Σⱼ weights[j]·∂k(x, pointⱼ)/∂xᵢ to out[i], which holds for ordered parameters. weights[size] must be 0. */
export function inputGradient(
  kernel: usize,
  dimensions: i32,
  x: usize,
  points: usize,
  stride: usize,
  size: i32,
  weights: usize,
  slopes: usize,
  out: usize,
): void {
  const additive = v128.load64_splat(kernel, 8);
  const one = f64x2(1, 1);
  for (let i = 0; i < dimensions; i++) {
    const coordinates = rowAt(points, stride, i);
    const position = v128.load64_splat(at(x, i));
    const w = load<f64>(at(kernel, i), 16);
    let sum = f64x2(0, 0);
    for (let k = 0; k < size; k += 2) {
      const difference = f64x2.sub(position, v128.load(at(coordinates, k)));
      const spread = mulAdd(f64x2.splat(w), f64x2.mul(difference, difference), one);
      const slope = f64x2.sub(v128.load(at(slopes, k)), f64x2.div(additive, f64x2.mul(spread, spread)));
      sum = mulAdd(f64x2.mul(v128.load(at(weights, k)), difference), slope, sum);
    }
    store<f64>(at(out, i), 2 * w * sumLanes(sum));
  }
}
