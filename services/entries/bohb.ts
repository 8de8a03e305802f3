import { bohb } from "../../algorithms/bohb/index.js";
import { runService } from "../run-service.js";

await runService(bohb, import.meta.url);
