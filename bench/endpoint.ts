import { execSync } from "node:child_process";
import { setTimeout } from "node:timers/promises";
import { status } from "@grpc/grpc-js";
import { quote } from "../algorithms/input-error.js";
import { algorithms } from "../algorithms/registry.js";
import { intSpec } from "../algorithms/space/specs.js";
import { Study } from "../services/client/study.js";
import { grpcTransport, type Transport } from "../services/client/transport.js";
import { UsageError } from "../services/runtime/command-line.js";
import { budgetHabits, type Contender, parseEntry } from "./contenders.js";
import { populationSettings } from "./population.js";
import { digest } from "./result-cache.js";

const RESTART_WAIT_MS = 60_000;
const POLL_MS = 250;

/** The status of validating a tiny experiment under an algorithm's name. */
async function validationStatus(transport: Transport, name: string): Promise<status> {
  const { needsCurves } = budgetHabits(algorithms.find((known) => known.name === name));
  const budget = [
    { name: "resource_name", value: "steps" },
    { name: "r_l", value: "9" },
  ];
  const study = new Study(
    {
      name: "probe",
      algorithm: name,
      settings: needsCurves ? budget : populationSettings(name),
      parameters: [intSpec("x", 1, 9), intSpec("steps", 1, 9)],
      objective: { direction: "minimize", metric: "objective" },
      maxTrials: 9,
      parallelTrials: 9,
    },
    transport,
  );
  return study.validate().then(
    () => status.OK,
    (error) => error.code,
  );
}

async function findAlgorithm(transport: Transport, address: string): Promise<string> {
  const accepted: string[] = [];
  for (const { name } of algorithms) {
    const code = await validationStatus(transport, name);
    if (code === status.UNAVAILABLE) throw new Error(`--endpoint: no service answers at ${address}`);
    if (code === status.OK) accepted.push(name);
  }
  if (accepted.length === 1) return accepted[0];
  const found = accepted.length > 0 ? `accepts ${accepted.join(", ")}` : "accepts no name that Dowser knows";
  throw new UsageError(`--endpoint: the service ${found}; name its algorithm, as in NAME@${address}`);
}

/** Someone else's service, given as "[name[,setting=value…]@]host:port". */
export async function endpointContender(entry: string, restartCommand?: string): Promise<Contender> {
  const [, given, address] = /^(?:(.+)@)?([^@\s/]+:\d{1,5})$/.exec(entry.trim()) ?? [];
  if (address === undefined)
    throw new UsageError(`--endpoint: must be [NAME@]HOST:PORT, got ${quote(entry)}`);
  const transport = grpcTransport(address);
  const { name, settings } = parseEntry(given ?? (await findAlgorithm(transport, address)));
  const label = `${given ?? name}@${address}`;
  const beforeRun = async (): Promise<void> => {
    if (restartCommand === undefined) return;
    execSync(restartCommand, { stdio: ["ignore", 2, 2] });
    for (let waited = 0; waited < RESTART_WAIT_MS; waited += POLL_MS) {
      if ((await validationStatus(transport, name)) !== status.UNAVAILABLE) return;
      await setTimeout(POLL_MS);
    }
  };
  return {
    label,
    algorithm: name,
    settings,
    ...budgetHabits(algorithms.find((known) => known.name === name)),
    identity: `endpoint-${digest(label)}`,
    temporary: true,
    mostSeeds: Infinity,
    connect: async () => ({ transport, beforeRun, close: async () => {} }),
  };
}
