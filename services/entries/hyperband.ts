import { hyperband } from "../../algorithms/hyperband/index.js";
import { runService } from "../run-service.js";

await runService(hyperband, import.meta.url);
