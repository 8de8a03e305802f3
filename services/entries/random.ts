import { random } from "../../algorithms/random/index.js";
import { runService } from "../run-service.js";

await runService(random, import.meta.url);
