import { pbt } from "../../algorithms/pbt/index.js";
import { runService } from "../run-service.js";

await runService(pbt, import.meta.url);
