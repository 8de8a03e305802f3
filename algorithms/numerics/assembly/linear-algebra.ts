// Dense algebra around an upper triangular factor U, with A = UᵀU. Matrices are stored by rows, and
// rows are padded to a multiple of PANEL. What lies under U's diagonal or in the padding is never used.
import { at, mulAdd, rowAt, sumLanes } from "./lanes";

const PANEL: i32 = 16;

/** out = (out − Σₖ factors[k]·rows[k])·scale on one panel, whose eight sums stay in registers. */
function eliminate(
  out: usize,
  factors: usize,
  factorStride: usize,
  rows: usize,
  rowStride: usize,
  count: i32,
  scale: f64,
): void {
  let s0 = v128.load(out, 0);
  let s1 = v128.load(out, 16);
  let s2 = v128.load(out, 32);
  let s3 = v128.load(out, 48);
  let s4 = v128.load(out, 64);
  let s5 = v128.load(out, 80);
  let s6 = v128.load(out, 96);
  let s7 = v128.load(out, 112);
  let factorAddress = factors;
  let row = rows;
  for (let k = 0; k < count; k++) {
    const factor = v128.load64_splat(factorAddress);
    s0 = f64x2.sub(s0, f64x2.mul(factor, v128.load(row, 0)));
    s1 = f64x2.sub(s1, f64x2.mul(factor, v128.load(row, 16)));
    s2 = f64x2.sub(s2, f64x2.mul(factor, v128.load(row, 32)));
    s3 = f64x2.sub(s3, f64x2.mul(factor, v128.load(row, 48)));
    s4 = f64x2.sub(s4, f64x2.mul(factor, v128.load(row, 64)));
    s5 = f64x2.sub(s5, f64x2.mul(factor, v128.load(row, 80)));
    s6 = f64x2.sub(s6, f64x2.mul(factor, v128.load(row, 96)));
    s7 = f64x2.sub(s7, f64x2.mul(factor, v128.load(row, 112)));
    factorAddress += factorStride;
    row += rowStride;
  }
  const scales = f64x2.splat(scale);
  v128.store(out, f64x2.mul(s0, scales), 0);
  v128.store(out, f64x2.mul(s1, scales), 16);
  v128.store(out, f64x2.mul(s2, scales), 32);
  v128.store(out, f64x2.mul(s3, scales), 48);
  v128.store(out, f64x2.mul(s4, scales), 64);
  v128.store(out, f64x2.mul(s5, scales), 80);
  v128.store(out, f64x2.mul(s6, scales), 96);
  v128.store(out, f64x2.mul(s7, scales), 112);
}

function diagonal(matrix: usize, stride: usize, j: i32): f64 {
  return load<f64>(at(rowAt(matrix, stride, j), j));
}

/** Replaces the upper triangle of A by U. Returns false if A is not positive definite. */
export function cholesky(matrix: usize, stride: usize, size: i32): bool {
  for (let column = 0; column < size; column += PANEL) {
    const panel = at(matrix, column);
    for (let j = 0; j < min(size, column + PANEL); j++) {
      const out = rowAt(panel, stride, j);
      if (j < column) {
        eliminate(out, at(matrix, j), stride, panel, stride, j, 1 / diagonal(matrix, stride, j));
        continue;
      }
      eliminate(out, at(matrix, j), stride, panel, stride, j, 1);
      const pivot = diagonal(matrix, stride, j);
      if (!(pivot > 0)) return false;
      // Zeros under the diagonal keep unused lanes from drifting into slow subnormal numbers.
      memory.fill(out, 0, (j - column) << 3);
      eliminate(out, 0, 0, 0, 0, 0, 1 / Math.sqrt(pivot));
    }
  }
  return true;
}

/** Replaces B by U⁻ᵀB. */
export function solveColumns(
  factor: usize,
  stride: usize,
  size: i32,
  b: usize,
  bStride: usize,
  columns: i32,
): void {
  for (let column = 0; column < columns; column += PANEL) {
    const panel = at(b, column);
    for (let j = 0; j < size; j++) {
      eliminate(
        rowAt(panel, bStride, j),
        at(factor, j),
        stride,
        panel,
        bStride,
        j,
        1 / diagonal(factor, stride, j),
      );
    }
  }
}

/** Replaces U by the upper triangle of A⁻¹ = WᵀW, leaving W = U⁻ᵀ in `scratch`, a matrix of the same shape. */
export function invert(factor: usize, stride: usize, size: i32, scratch: usize): void {
  memory.fill(scratch, 0, stride * size);
  for (let column = 0; column < size; column += PANEL) {
    const panel = at(scratch, column);
    for (let j = column; j < size; j++) {
      const out = rowAt(panel, stride, j);
      if (j < column + PANEL) store<f64>(at(out, j - column), 1);
      const factors = at(rowAt(factor, stride, column), j);
      eliminate(
        out,
        factors,
        stride,
        rowAt(panel, stride, column),
        stride,
        j - column,
        1 / diagonal(factor, stride, j),
      );
    }
  }
  memory.fill(factor, 0, stride * size);
  for (let column = 0; column < size; column += PANEL) {
    for (let j = 0; j < min(size, column + PANEL); j++) {
      const first = max(j, column);
      const rows = rowAt(scratch, stride, first);
      eliminate(
        at(rowAt(factor, stride, j), column),
        at(rows, j),
        stride,
        at(rows, column),
        stride,
        size - first,
        -1,
      );
    }
  }
}

/** Replaces the vector x by U⁻ᵀx. */
export function solveForward(factor: usize, stride: usize, size: i32, x: usize): void {
  for (let j = 0; j < size; j++) {
    const row = rowAt(factor, stride, j);
    const value = load<f64>(at(x, j)) / load<f64>(at(row, j));
    store<f64>(at(x, j), value);
    const minus = f64x2.splat(-value);
    let k = j + 1;
    for (; k + 1 < size; k += 2)
      v128.store(at(x, k), mulAdd(minus, v128.load(at(row, k)), v128.load(at(x, k))));
    if (k < size) store<f64>(at(x, k), load<f64>(at(x, k)) - value * load<f64>(at(row, k)));
  }
}

/** Replaces the vector x by U⁻¹x. */
export function solveBackward(factor: usize, stride: usize, size: i32, x: usize): void {
  for (let j = size - 1; j >= 0; j--) {
    const row = rowAt(factor, stride, j);
    let sums = f64x2(0, 0);
    let k = j + 1;
    for (; k + 1 < size; k += 2) sums = mulAdd(v128.load(at(row, k)), v128.load(at(x, k)), sums);
    const sum = sumLanes(sums) + (k < size ? load<f64>(at(row, k)) * load<f64>(at(x, k)) : 0);
    store<f64>(at(x, j), (load<f64>(at(x, j)) - sum) / load<f64>(at(row, j)));
  }
}

/** For each column v of a matrix, writes v·z to `products` and v·v to `squares`. */
export function columnMoments(
  matrix: usize,
  stride: usize,
  size: i32,
  columns: i32,
  z: usize,
  products: usize,
  squares: usize,
): void {
  for (let column = 0; column < columns; column += 2) {
    let product = f64x2(0, 0);
    let square = f64x2(0, 0);
    for (let j = 0; j < size; j++) {
      const values = v128.load(at(rowAt(matrix, stride, j), column));
      product = mulAdd(values, v128.load64_splat(at(z, j)), product);
      square = mulAdd(values, values, square);
    }
    v128.store(at(products, column), product);
    v128.store(at(squares, column), square);
  }
}
