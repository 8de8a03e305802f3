import { setImmediate } from "node:timers/promises";
import { hintFor, quote } from "../../algorithms/input-error.js";
import { algorithms } from "../../algorithms/registry.js";
import { launchProgram } from "../../services/client/launch.js";
import { grpcTransport } from "../../services/client/transport.js";
import { UsageError } from "../../services/runtime/command-line.js";
import { inProcessTransport } from "../in-process.js";
import { type PeerEnvironment, packageFile, peerFile, peerVariables } from "../peers/environment.js";
import { playTradeoff, type TradeoffPlayer } from "./play.js";
import { tradeoffTasks } from "./tasks.js";

const PEERS = ["optuna-tpe", "optuna-nsga2"];
const own = algorithms.filter(({ name, settings }) => name === "random" || "objectives" in settings);
export const tradeoffNames: readonly string[] = [...own.map(({ name }) => name), ...PEERS];

export interface Schedule {
  readonly seeds: number;
  readonly trials: number;
  readonly parallel: number;
}

/** By contender, the shortfall of each task and seed. */
export type Shortfalls = Map<string, number[][]>;

type Connect = () => Promise<TradeoffPlayer & { close?(): Promise<void> }>;

function connectorOf(name: string, peers: PeerEnvironment): Connect {
  const algorithm = own.find((known) => known.name === name);
  if (algorithm !== undefined) {
    return async () => ({
      algorithm: name,
      toldGoals: name !== "random",
      transport: inProcessTransport(algorithm),
    });
  }
  if (!PEERS.includes(name)) {
    throw new UsageError(
      `no contender with several metrics is named ${quote(name)}; ${hintFor(name, tradeoffNames)}`,
    );
  }
  const { python } = peers;
  return async () => {
    const { address, stop } = await launchProgram(
      python,
      [peerFile("serve_tradeoffs.py"), name, packageFile("proto/katib")],
      peerVariables,
    );
    return { algorithm: name, toldGoals: true, transport: grpcTransport(address), close: stop };
  };
}

export async function playContest(
  names: readonly string[],
  { seeds, trials, parallel }: Schedule,
  peers: PeerEnvironment,
  show: (done: number, total: number, label: string) => void,
): Promise<Shortfalls> {
  // A wrong name or a missing peer is reported before any run is spent.
  const connectors = names.map((name) => connectorOf(name, peers));
  const shortfalls: Shortfalls = new Map();
  let done = 0;
  for (const [i, name] of names.entries()) {
    const player = await connectors[i]();
    const byTask = tradeoffTasks.map((): number[] => []);
    try {
      for (const [j, task] of tradeoffTasks.entries()) {
        for (let seed = 0; seed < seeds; seed++) {
          show(done++, names.length * tradeoffTasks.length * seeds, name);
          // Calls in this process never yield, and the bar is drawn by a timer.
          await setImmediate();
          byTask[j].push(await playTradeoff(player, { task, seed, trials, parallel }));
        }
      }
    } finally {
      await player.close?.();
    }
    shortfalls.set(name, byTask);
  }
  return shortfalls;
}
