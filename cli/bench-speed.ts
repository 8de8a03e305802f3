import type { Command } from "commander";
import { type SoakPlan, soak } from "../bench/speed/soak.js";
import { survey } from "../bench/speed/survey.js";
import { figure, surveyText } from "../bench/speed/text.js";
import { wholeNumber } from "../services/runtime/options.js";
import { LEAST_MEMORY_MIB } from "../services/runtime/resources.js";
import { algorithmNamed } from "./algorithm-name.js";
import { addPeerOptions, type PeerOptions, peersFor } from "./peer-options.js";
import { progressBar } from "./progress.js";

interface SpeedOptions extends PeerOptions {
  readonly parameters: number[];
  readonly trials?: number[];
  readonly calls: number;
  readonly restarts: number;
  readonly memoryMib: number;
  readonly shuffle?: boolean;
  readonly bareClient?: boolean;
  readonly peers: boolean;
  readonly json?: boolean;
}

const DEFAULT_ALGORITHMS = ["tpe", "bayesianoptimization", "auto"];

const memoryLimit = wholeNumber(LEAST_MEMORY_MIB, 2 ** 20);

const wholeNumbers =
  (least: number, most: number) =>
  (text: string): number[] =>
    text.split(",").map(wholeNumber(least, most));

async function speed(names: string[], options: SpeedOptions): Promise<void> {
  const algorithms = (names.length > 0 ? names : DEFAULT_ALGORITHMS).map(algorithmNamed);
  const environment = peersFor(options);
  if (options.peers && !environment.installed)
    process.stderr.write("The peers are left out. To time them too, add --install-peers.\n");
  const peers = options.peers && environment.installed ? environment : undefined;
  const progress = progressBar();
  const result = await survey({ ...options, algorithms, peers }, progress.show).finally(progress.stop);
  process.stdout.write(options.json ? `${JSON.stringify(result)}\n` : surveyText(result));
}

async function runSoak(name: string, plan: SoakPlan): Promise<void> {
  const algorithm = algorithmNamed(name);
  const progress = progressBar();
  const show = (done: number): void => progress.show(done, plan.calls, algorithm.name);
  const { wrongReplies, memoryMib } = await soak(algorithm, plan, show).finally(progress.stop);
  process.stdout.write(`Anonymous MiB after each tenth of the calls: ${memoryMib.map(figure).join(" ")}\n`);
  process.stdout.write(`${wrongReplies} wrong replies in ${plan.calls} calls\n`);
  if (wrongReplies > 0) process.exitCode = 1;
}

export function defineSpeedCommands(bench: Command): void {
  addPeerOptions(bench.command("speed"))
    .description("time the services beside the peers")
    .argument("[algorithms...]", `(default: ${DEFAULT_ALGORITHMS.join(" ")})`)
    .option(
      "--parameters <counts>",
      "sizes of the space, with commas between",
      wholeNumbers(1, 999),
      [10, 100],
    )
    .option(
      "--trials <counts>",
      "lengths of the history (default: from 50 to 10000)",
      wholeNumbers(10, 90_000),
    )
    .option("--calls <count>", "timed calls in each case", wholeNumber(3, 9000), 40)
    .option("--restarts <count>", "new processes in each case", wholeNumber(1, 1000), 3)
    .option("--memory-mib <size>", "the services' memory limit", memoryLimit, 512)
    .option("--shuffle", "list the trials in a new order on every call")
    .option("--bare-client", "call straight on HTTP/2, without grpc-js's client")
    .option("--no-peers", "leave the peers out")
    .option("--json", "print JSON in place of the tables")
    .action(speed);
  bench
    .command("soak")
    .description("serve many experiments from one process, checking its replies and its memory")
    .argument("[algorithm]", "the service", "auto")
    .option("--experiments <count>", "experiments under way at a time", wholeNumber(1, 10_000), 100)
    .option("--calls <count>", "calls in all", wholeNumber(10, 10_000_000), 20_000)
    .option("--workers <count>", "the service's threads", wholeNumber(1, 256), 1)
    .option("--memory-mib <size>", "the service's memory limit", memoryLimit, 100)
    .action(runSoak);
}
