import { bayesianOptimization } from "../../algorithms/bayesianoptimization/index.js";
import { runService } from "../run-service.js";

await runService(bayesianOptimization, import.meta.url);
