import { grid } from "../../algorithms/grid/index.js";
import { runService } from "../run-service.js";

await runService(grid, import.meta.url);
