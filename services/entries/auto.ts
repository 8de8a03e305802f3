import { auto } from "../../algorithms/auto/index.js";
import { runService } from "../run-service.js";

await runService(auto, import.meta.url);
