import { cmaes } from "../../algorithms/cmaes/index.js";
import { runService } from "../run-service.js";

await runService(cmaes, import.meta.url);
