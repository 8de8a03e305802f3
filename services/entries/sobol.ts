import { sobol } from "../../algorithms/sobol/index.js";
import { runService } from "../run-service.js";

await runService(sobol, import.meta.url);
