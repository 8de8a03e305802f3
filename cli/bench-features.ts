import type { Command } from "commander";
import { featureGains } from "../bench/features.js";
import { alignColumns } from "../bench/report/columns.js";
import { ratioText } from "../bench/report/text.js";
import { wholeNumber } from "../services/runtime/options.js";
import { algorithmNamed } from "./algorithm-name.js";

export function defineFeaturesCommand(bench: Command): void {
  bench
    .command("features")
    .description("measure the gain from starting points, earlier results and conditions")
    .argument("[algorithm]", "the algorithm", "auto")
    .option("--seeds <count>", "runs of each case", wholeNumber(1, 10_000), 40)
    .action(async (name: string, { seeds }: { seeds: number }) => {
      const gains = Object.entries(await featureGains(algorithmNamed(name), seeds));
      const rows = gains.map(([setting, ratio]) => [setting, ratioText(ratio)]);
      process.stdout.write(`${alignColumns([["", "regret, against none"], ...rows])}\n`);
    });
}
