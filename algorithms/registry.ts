import type { Algorithm } from "./algorithm.js";
import { auto } from "./auto/index.js";
import { bayesianOptimization } from "./bayesianoptimization/index.js";
import { bohb } from "./bohb/index.js";
import { cmaes } from "./cmaes/index.js";
import { grid } from "./grid/index.js";
import { hyperband } from "./hyperband/index.js";
import { pbt } from "./pbt/index.js";
import { random } from "./random/index.js";
import { sobol } from "./sobol/index.js";
import { multivariateTpe, tpe } from "./tpe/index.js";

export const algorithms: readonly Algorithm[] = [
  random,
  grid,
  tpe,
  multivariateTpe,
  bayesianOptimization,
  cmaes,
  sobol,
  hyperband,
  bohb,
  pbt,
  auto,
];
