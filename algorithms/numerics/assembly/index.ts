export { covariances, inputGradient, scaleGradient } from "./covariance";
export { cholesky, columnMoments, invert, solveBackward, solveColumns, solveForward } from "./linear-algebra";
export { logMixture } from "./mixture";
