// Helpers on pairs of doubles. Addresses and strides are in bytes throughout these kernels.

export function at(address: usize, index: i32): usize {
  return address + ((index as usize) << 3);
}

export function rowAt(address: usize, stride: usize, row: i32): usize {
  return address + stride * (row as usize);
}

export function sumLanes(pair: v128): f64 {
  return f64x2.extract_lane(pair, 0) + f64x2.extract_lane(pair, 1);
}

/** a·b + c, rounded twice: fused forms differ between processors, and replies must not. */
export function mulAdd(a: v128, b: v128, c: v128): v128 {
  return f64x2.add(f64x2.mul(a, b), c);
}

/** min((a − b)², 1): the squared distance of ordered positions and of category indices alike. */
export function gap(a: v128, b: v128): v128 {
  const difference = f64x2.sub(a, b);
  return f64x2.pmin(f64x2.mul(difference, difference), f64x2(1, 1));
}

/** e^−x for x ≥ 0, to a relative error under 1e-12. Above 700 it gives e^−700. */
export function decay(x: v128): v128 {
  // e^−x = 2^k·e^r with |r| ≤ (ln 2)/2. Adding 1.5·2⁵² rounds k and leaves it in the low bits.
  const exponent = f64x2.neg(f64x2.pmin(x, f64x2(700, 700)));
  const rounder = f64x2(6755399441055744, 6755399441055744);
  const rounded = mulAdd(exponent, f64x2.splat(Math.LOG2E), rounder);
  const r = mulAdd(f64x2.sub(rounded, rounder), f64x2.splat(-Math.LN2), exponent);
  // The (5, 5) Padé approximant: e^r ≈ (even + odd) / (even − odd).
  const square = f64x2.mul(r, r);
  const even = mulAdd(mulAdd(square, f64x2(30, 30), f64x2(3360, 3360)), square, f64x2(30240, 30240));
  const odd = f64x2.mul(r, mulAdd(f64x2.add(square, f64x2(420, 420)), square, f64x2(15120, 15120)));
  return i64x2.add(f64x2.div(f64x2.add(even, odd), f64x2.sub(even, odd)), i64x2.shl(rounded, 52));
}
