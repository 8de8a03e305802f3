import { tpe } from "../../algorithms/tpe/index.js";
import { runService } from "../run-service.js";

await runService(tpe, import.meta.url);
