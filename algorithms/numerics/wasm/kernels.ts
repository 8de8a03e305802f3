import { kernelsBase64 } from "./binary.js";

/** The functions of ../assembly, where they are documented. Addresses and strides are in bytes. */
interface Kernels {
  cholesky(matrix: number, stride: number, size: number): number;
  solveColumns(
    factor: number,
    stride: number,
    size: number,
    b: number,
    bStride: number,
    columns: number,
  ): void;
  invert(factor: number, stride: number, size: number, scratch: number): void;
  solveForward(factor: number, stride: number, size: number, x: number): void;
  solveBackward(factor: number, stride: number, size: number, x: number): void;
  columnMoments(
    matrix: number,
    stride: number,
    size: number,
    columns: number,
    z: number,
    products: number,
    squares: number,
  ): void;
  covariances(
    kernel: number,
    dimensions: number,
    x: number,
    xStride: number,
    points: number,
    stride: number,
    first: number,
    last: number,
    out: number,
    slopes: number,
  ): void;
  scaleGradient(
    kernel: number,
    dimensions: number,
    points: number,
    stride: number,
    size: number,
    alpha: number,
    inverse: number,
    slopes: number,
    out: number,
  ): number;
  inputGradient(
    kernel: number,
    dimensions: number,
    x: number,
    points: number,
    stride: number,
    size: number,
    weights: number,
    slopes: number,
    out: number,
  ): void;
  logMixture(
    x: number,
    dimensions: number,
    precisions: number,
    centres: number,
    stride: number,
    size: number,
    costs: number,
    scratch: number,
  ): number;
}

// 32 MiB holds the largest model. A fixed size keeps views valid, and untouched pages cost nothing.
const PAGES = 512;
export const memory: WebAssembly.Memory = new WebAssembly.Memory({ initial: PAGES, maximum: PAGES });

const compiled = new WebAssembly.Module(Buffer.from(kernelsBase64, "base64"));
export const kernels = new WebAssembly.Instance(compiled, { env: { memory } }).exports as unknown as Kernels;
