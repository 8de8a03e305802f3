import { main } from "../early-stopping/main.js";

await main();
