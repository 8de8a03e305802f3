import type { Algorithm } from "../../algorithms/algorithm.js";
import { launchProgram, launchService, type RunningService } from "../../services/client/launch.js";
import { grpcTransport, type Transport } from "../../services/client/transport.js";
import { packageFile } from "../peers/environment.js";
import { mean } from "../report/statistics.js";
import { bareTransport } from "./bare-client.js";
import { anonymousMemory, cpuMilliseconds } from "./process-usage.js";
import { timeSampler } from "./sampler.js";
import { type Size, Workload } from "./workload.js";

/** Milliseconds. With under 100 calls, the 99th percentile is the slowest. */
export interface Spread {
  readonly mean: number;
  readonly median: number;
  readonly p99: number;
}

export interface Effort {
  readonly calls: number;
  readonly restarts: number;
  readonly memoryMib: number;
  /** List the trials in a new order on every call. */
  readonly shuffle?: boolean;
  readonly bareClient?: boolean;
}

export interface Latency {
  /** Round trips on a history that grows by one trial a call. */
  readonly warm: Spread;
  /** The same, to a server that ignores the bytes. */
  readonly floor: Spread;
  /** The algorithm alone, with no gRPC and no decoding. */
  readonly inProcess: Spread;
  /** The first call of a new process. */
  readonly cold: Spread;
  /** All that a new process has used by its first answer, at worst. */
  readonly coldCpuMs: number;
  readonly peakMib: number;
}

/** A service reaches a history by serving the shorter ones before it. These calls are not timed. */
const LEAD_IN = 40;
const CLIENT_WARM_UP = 600;

export function spreadOf(times: readonly number[]): Spread {
  const sorted = times.toSorted((a, b) => a - b);
  const at = (share: number): number => sorted[Math.ceil(share * sorted.length) - 1];
  return { mean: mean(times), median: at(0.5), p99: at(0.99) };
}

export const launchFloor = (): Promise<RunningService> =>
  launchProgram(process.execPath, [packageFile("dist/bench/floor.js")], process.env);

export const launchOurs = ({ name }: Algorithm, memoryMib: number, workers = 1): Promise<RunningService> =>
  launchService(name, ["--workers", String(workers), "--memory-mib", String(memoryMib)]);

export async function using<Result>(
  starting: Promise<RunningService>,
  work: (transport: Transport, pid: number) => Promise<Result>,
  connect: (address: string) => Transport = grpcTransport,
): Promise<Result> {
  const { address, pid, stop } = await starting;
  return work(connect(address), pid).finally(stop);
}

async function timed(transport: Transport, request: Uint8Array): Promise<{ reply: Uint8Array; ms: number }> {
  const started = performance.now();
  const reply = await transport("GetSuggestions", request);
  return { reply, ms: performance.now() - started };
}

/** Sends each request to the service and then to the empty server, so that both meet the same conditions. */
async function grow(
  workload: Workload,
  ours: Transport,
  empty: Transport,
  calls: number,
): Promise<number[][]> {
  const [warm, floor]: number[][] = [[], []];
  while (warm.length < calls) {
    const request = workload.request();
    const { reply, ms } = await timed(ours, request);
    warm.push(ms);
    floor.push((await timed(empty, request)).ms);
    workload.accept(reply);
  }
  return [warm, floor];
}

export async function measureLatency(algorithm: Algorithm, size: Size, effort: Effort): Promise<Latency> {
  const { calls, restarts, memoryMib, shuffle } = effort;
  const connect = effort.bareClient ? bareTransport : grpcTransport;
  const leadIn = Math.min(LEAD_IN, size.trials);
  const workload = new Workload(algorithm, { ...size, trials: size.trials - leadIn, shuffle });
  const serve = (empty: Transport) => async (ours: Transport, pid: number) => {
    const [warm, floor] = await grow(workload, ours, empty, leadIn + calls);
    return {
      warm: spreadOf(warm.slice(leadIn)),
      floor: spreadOf(floor.slice(leadIn)),
      peakMib: anonymousMemory(pid).peak,
    };
  };
  const served = await using(
    launchFloor(),
    (empty) => using(launchOurs(algorithm, memoryMib), serve(empty), connect),
    connect,
  );
  const firsts: { ms: number; cpuMs: number }[] = [];
  while (firsts.length < restarts) {
    await using(
      launchOurs(algorithm, memoryMib),
      async (transport, pid) => {
        const { ms } = await timed(transport, workload.request());
        firsts.push({ ms, cpuMs: cpuMilliseconds(pid) });
      },
      connect,
    );
  }
  return {
    ...served,
    inProcess: spreadOf(timeSampler(algorithm, size, calls)),
    cold: spreadOf(firsts.map(({ ms }) => ms)),
    coldCpuMs: Math.max(...firsts.map(({ cpuMs }) => cpuMs)),
  };
}

/** Compiles this process's own client, whose slow first calls would count against the first service. */
export function warmClient({ bareClient }: Effort): Promise<void> {
  const calls = async (empty: Transport): Promise<void> => {
    for (let call = 0; call < CLIENT_WARM_UP; call++) await empty("GetSuggestions", new Uint8Array(50_000));
  };
  return using(launchFloor(), calls, bareClient ? bareTransport : grpcTransport);
}

/** The median time from starting a process to its first answer, taken in turns with the empty server's. */
export async function measureStart(
  algorithm: Algorithm,
  { restarts, memoryMib }: Effort,
): Promise<{ ours: number; floor: number }> {
  const request = new Workload(algorithm, { parameters: 10, trials: 0 }).request();
  const once = (launch: () => Promise<RunningService>): Promise<number> => {
    const started = performance.now();
    return using(launch(), (transport) =>
      transport("GetSuggestions", request).then(() => performance.now() - started),
    );
  };
  const [ours, floor]: number[][] = [[], []];
  while (ours.length <= 2 * restarts) {
    ours.push(await once(() => launchOurs(algorithm, memoryMib)));
    floor.push(await once(launchFloor));
  }
  return { ours: spreadOf(ours).median, floor: spreadOf(floor).median };
}
