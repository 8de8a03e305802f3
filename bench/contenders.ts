import { readdirSync, readFileSync } from "node:fs";
import type { Algorithm } from "../algorithms/algorithm.js";
import { hintFor, quote } from "../algorithms/input-error.js";
import { algorithms } from "../algorithms/registry.js";
import type { NamedText } from "../algorithms/settings.js";
import { launchProgram, launchService, type RunningService } from "../services/client/launch.js";
import { grpcTransport, type Transport } from "../services/client/transport.js";
import { entryUrl } from "../services/entry-url.js";
import { UsageError } from "../services/runtime/command-line.js";
import { inProcessTransport } from "./in-process.js";
import {
  type PeerEnvironment,
  packageFile,
  peerFile,
  peerRevision,
  peerVariables,
} from "./peers/environment.js";
import { digest } from "./result-cache.js";
import type { Player } from "./simulate.js";

export interface Connection {
  readonly transport: Transport;
  beforeRun?(): Promise<void>;
  close(): Promise<void>;
}

export interface Contender extends Player {
  readonly label: string;
  /** Names its cached results, so it changes with all that they depend on. */
  readonly identity: string;
  /** Its code is unknown, so its results are kept only until the benchmark ends. */
  readonly temporary?: boolean;
  /** It cannot play a task that has no learning curves. */
  readonly needsCurves: boolean;
  readonly mostSeeds: number;
  connect(): Promise<Connection>;
}

export interface ContenderOptions {
  readonly inProcess: boolean;
  readonly peers: PeerEnvironment;
  readonly slowSeeds: number;
}

export const peerNames: readonly string[] = [
  "optuna-tpe",
  "optuna-gp",
  "optuna-pruner",
  "optuna-cmaes",
  "hyperopt-tpe",
];

/** Reads "name,setting=value,setting=value". */
export function parseEntry(entry: string): { name: string; settings: NamedText[] } {
  const [name, ...pairs] = entry.split(",").map((part) => part.trim());
  const settings = pairs.map((pair) => {
    const [, setting, value] = /^([^=]+)=(.*)$/.exec(pair) ?? [];
    if (setting === undefined)
      throw new UsageError(`${quote(entry)}: a setting must be NAME=VALUE, got ${quote(pair)}`);
    return { name: setting, value };
  });
  return { name: name.toLowerCase(), settings };
}

/** How an algorithm of ours, or another's of the same name, treats learning curves. */
export function budgetHabits(algorithm: Algorithm | undefined): Pick<Contender, "budgets" | "needsCurves"> {
  const resource = algorithm?.settings.resource_name;
  return { budgets: resource ? "restarts" : "full", needsCurves: resource?.required ?? false };
}

function overGrpc(service: RunningService): Connection {
  return { transport: grpcTransport(service.address), close: service.stop };
}

function ownContender(
  label: string,
  algorithm: Algorithm,
  settings: NamedText[],
  inProcess: boolean,
): Contender {
  const { name } = algorithm;
  const folder = new URL(".", entryUrl(name));
  const bundle = readdirSync(folder).map((file) => readFileSync(new URL(file, folder)));
  return {
    label,
    algorithm: name,
    settings,
    ...budgetHabits(algorithm),
    identity: `${name}-${digest(JSON.stringify([settings, inProcess]), ...bundle)}`,
    mostSeeds: Infinity,
    connect: async () =>
      inProcess
        ? { transport: inProcessTransport(algorithm), close: async () => {} }
        : overGrpc(await launchService(name, ["--workers", "1"])),
  };
}

function peerContender(name: string, { peers, slowSeeds }: ContenderOptions): Contender {
  const pruned = name === "optuna-pruner";
  return {
    label: name,
    algorithm: name,
    settings: [],
    budgets: pruned ? "continues" : "full",
    needsCurves: pruned,
    identity: `${name}-${peerRevision("serve.py", "space.py", `${name.split("-")[0]}_peer.py`)}`,
    mostSeeds: name === "optuna-gp" ? slowSeeds : Infinity,
    connect: async () =>
      overGrpc(
        await launchProgram(
          peers.python,
          [peerFile("serve.py"), name, packageFile("proto/katib")],
          peerVariables,
        ),
      ),
  };
}

export function contenderOf(entry: string, options: ContenderOptions): Contender {
  const { name, settings } = parseEntry(entry);
  const algorithm = algorithms.find((known) => known.name === name);
  if (algorithm)
    return ownContender(settings.length > 0 ? entry : name, algorithm, settings, options.inProcess);
  if (!peerNames.includes(name)) {
    const known = [...algorithms.map((other) => other.name), ...peerNames];
    throw new UsageError(`no algorithm or peer is named ${quote(name)}; ${hintFor(name, known)}`);
  }
  if (settings.length > 0)
    throw new UsageError(`${quote(entry)}: peers run at their default settings, and take none`);
  return peerContender(name, options);
}
