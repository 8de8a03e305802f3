import { at, decay, gap, mulAdd, rowAt, sumLanes } from "./lanes";

/**
 * log Σⱼ exp(−costs[j] − Σᵢ precisions[i]·gap(xᵢ, centreⱼᵢ)), over the first `size` columns of `centres`.
 * `costs` must hold Infinity from `size` up to the next multiple of 4, and `scratch` have as much room.
 */
export function logMixture(
  x: usize,
  dimensions: i32,
  precisions: usize,
  centres: usize,
  stride: usize,
  size: i32,
  costs: usize,
  scratch: usize,
): f64 {
  let least = f64x2.splat(Infinity);
  for (let column = 0; column < size; column += 4) {
    let left = v128.load(at(costs, column));
    let right = v128.load(at(costs, column), 16);
    for (let i = 0; i < dimensions; i++) {
      const position = v128.load64_splat(at(x, i));
      const precision = v128.load64_splat(at(precisions, i));
      const address = at(rowAt(centres, stride, i), column);
      left = mulAdd(precision, gap(position, v128.load(address)), left);
      right = mulAdd(precision, gap(position, v128.load(address, 16)), right);
    }
    v128.store(at(scratch, column), left);
    v128.store(at(scratch, column), right, 16);
    least = f64x2.pmin(least, f64x2.pmin(left, right));
  }
  const shift = min(f64x2.extract_lane(least, 0), f64x2.extract_lane(least, 1));
  let sum = f64x2(0, 0);
  for (let column = 0; column < size; column += 2) {
    sum = f64x2.add(sum, inline.always(decay(f64x2.sub(v128.load(at(scratch, column)), f64x2.splat(shift)))));
  }
  return Math.log(sumLanes(sum)) - shift;
}
