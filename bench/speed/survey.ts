import type { Algorithm } from "../../algorithms/algorithm.js";
import type { PeerEnvironment } from "../peers/environment.js";
import {
  type Effort,
  type Latency,
  measureLatency,
  measureStart,
  type Spread,
  warmClient,
} from "./latency.js";
import { measurePeer } from "./peer-latency.js";
import { measureThroughput } from "./throughput.js";
import type { Size } from "./workload.js";

export interface SurveyPlan extends Effort {
  readonly algorithms: readonly Algorithm[];
  readonly parameters: readonly number[];
  /** Without these, each algorithm is timed at its usual sizes. */
  readonly trials?: readonly number[];
  readonly peers?: PeerEnvironment;
}

export interface Case extends Size, Latency {
  readonly algorithm: string;
  readonly peers: Readonly<Record<string, Spread>>;
}

export interface Service {
  readonly algorithm: string;
  readonly startMs: { readonly ours: number; readonly floor: number };
  /** With one worker, and with two. */
  readonly callsPerSecond: readonly number[];
}

export interface Survey {
  readonly cases: Case[];
  readonly services: Service[];
}

const SIZES = [100, 1000, 10_000];
/** Optuna's process takes minutes for a call on the longer histories. */
const PROCESS_SIZES = [50, 200, 500];
const THROUGHPUT_SIZE: Size = { parameters: 30, trials: 200 };

const usesProcess = ({ name }: Algorithm): boolean => name === "bayesianoptimization" || name === "auto";

function peersOf(algorithm: Algorithm, { parameters, trials }: Size): string[] {
  if (usesProcess(algorithm)) return trials <= 500 && parameters <= 10 ? ["optuna-gp"] : [];
  if (!algorithm.name.endsWith("tpe")) return [];
  return ["optuna-tpe", "rustuna-tpe", ...(parameters * trials <= 1e5 ? ["hyperopt-tpe"] : [])];
}

function sizesOf(algorithm: Algorithm, { parameters, trials }: SurveyPlan): Size[] {
  return parameters.flatMap((dimensions) => {
    const usual = usesProcess(algorithm) && dimensions <= 10 ? [...PROCESS_SIZES, ...SIZES.slice(1)] : SIZES;
    return (trials ?? usual).map((count) => ({ parameters: dimensions, trials: count }));
  });
}

/** Times one thing at a time, each peer right after the case that it is compared with. */
export async function survey(
  plan: SurveyPlan,
  onProgress: (done: number, total: number, label: string) => void,
): Promise<Survey> {
  const { algorithms, calls, peers } = plan;
  const total = algorithms.reduce((sum, algorithm) => sum + sizesOf(algorithm, plan).length + 1, 0);
  const { cases, services }: Survey = { cases: [], services: [] };
  await warmClient(plan);
  for (const algorithm of algorithms) {
    const report = (label: string): void =>
      onProgress(cases.length + services.length, total, `${algorithm.name}, ${label}`);
    for (const size of sizesOf(algorithm, plan)) {
      report(`${size.parameters} parameters, ${size.trials} trials`);
      const latency = await measureLatency(algorithm, size, plan);
      const theirs = peers
        ? peersOf(algorithm, size).map((peer) => [peer, measurePeer(peer, size, calls, peers)])
        : [];
      cases.push({ algorithm: algorithm.name, ...size, ...latency, peers: Object.fromEntries(theirs) });
    }
    report("start-up and throughput");
    services.push({
      algorithm: algorithm.name,
      startMs: await measureStart(algorithm, plan),
      callsPerSecond: [
        await measureThroughput(algorithm, THROUGHPUT_SIZE, 1, calls),
        await measureThroughput(algorithm, THROUGHPUT_SIZE, 2, calls),
      ],
    });
  }
  onProgress(total, total, "done");
  return { cases, services };
}
