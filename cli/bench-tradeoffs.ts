import type { Command } from "commander";
import { playContest, type Schedule, tradeoffNames } from "../bench/tradeoffs/contest.js";
import { tradeoffText } from "../bench/tradeoffs/report.js";
import { tradeoffTasks } from "../bench/tradeoffs/tasks.js";
import { wholeNumber } from "../services/runtime/options.js";
import { addPeerOptions, type PeerOptions, peersFor } from "./peer-options.js";
import { progressBar } from "./progress.js";

interface Options extends PeerOptions, Schedule {
  readonly against?: string[];
  readonly json?: boolean;
}

const DEFAULT_CONTENDERS = ["auto", "tpe"];

async function tradeoffs(entries: string[], options: Options): Promise<void> {
  const { seeds, trials, parallel, against = ["random"] } = options;
  const names = [...new Set([...(entries.length > 0 ? entries : DEFAULT_CONTENDERS), ...against])];
  const schedule = { seeds, trials, parallel };
  const peers = peersFor(options);
  const progress = progressBar();
  const shortfalls = await playContest(names, schedule, peers, progress.show).finally(progress.stop);
  const json = {
    schedule,
    tasks: tradeoffTasks.map(({ name }) => name),
    shortfalls: Object.fromEntries(shortfalls),
  };
  process.stdout.write(options.json ? `${JSON.stringify(json)}\n` : tradeoffText(shortfalls, against));
}

export function defineTradeoffsCommand(bench: Command): void {
  addPeerOptions(bench.command("tradeoffs"))
    .description("compare algorithms on formulas with two objectives or with constraints")
    .argument(
      "[contenders...]",
      `from ${tradeoffNames.join(", ")} (default: ${DEFAULT_CONTENDERS.join(" ")})`,
    )
    .option(
      "--against <contender>",
      "compare the others with this one; repeatable (default: random)",
      (value: string, earlier: string[] = []) => [...earlier, value],
    )
    .option("--seeds <count>", "runs of each task", wholeNumber(1, 10_000), 10)
    .option("--trials <count>", "trials in a run", wholeNumber(1, 10_000), 60)
    .option("--parallel <count>", "trials that run at a time", wholeNumber(1, 1000), 3)
    .option("--json", "print each run's figure as JSON in place of the tables")
    .action(tradeoffs);
}
