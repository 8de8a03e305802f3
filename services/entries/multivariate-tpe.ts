import { multivariateTpe } from "../../algorithms/tpe/index.js";
import { runService } from "../run-service.js";

await runService(multivariateTpe, import.meta.url);
