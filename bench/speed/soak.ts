import type { Algorithm } from "../../algorithms/algorithm.js";
import { inProcessTransport } from "../in-process.js";
import { launchOurs, using } from "./latency.js";
import { anonymousMemory } from "./process-usage.js";
import { Workload } from "./workload.js";

export interface SoakPlan {
  readonly experiments: number;
  readonly calls: number;
  readonly workers: number;
  readonly memoryMib: number;
}

export interface SoakResult {
  /** Replies that differ from those of the same code with no cache. */
  readonly wrongReplies: number;
  /** The service's anonymous memory after each tenth of the calls. */
  readonly memoryMib: readonly number[];
}

const CALLERS = 4;
/** An experiment ends after this many trials, and a new one takes its place, so that the load is steady. */
const TRIALS = 50;

/** Many experiments at once on one process, with every reply checked. */
export function soak(
  algorithm: Algorithm,
  { experiments, calls, workers, memoryMib }: SoakPlan,
  onCall: (done: number) => void,
): Promise<SoakResult> {
  return using(launchOurs(algorithm, memoryMib, workers), async (transport, pid) => {
    let [begun, started, done, wrongReplies] = [0, 0, 0, 0];
    const begin = (): { workload: Workload; trials: number } => {
      const size = { parameters: 5 + (begun % 10), trials: 0, shuffle: begun % 2 === 0 };
      return { workload: new Workload(algorithm, size, `soak-${begun++}`), trials: 0 };
    };
    const idle = Array.from({ length: experiments }, begin);
    const samples: number[] = [];
    const caller = async (): Promise<void> => {
      for (let experiment = idle.shift(); experiment && started++ < calls; experiment = idle.shift()) {
        const request = experiment.workload.request();
        const reply = await transport("GetSuggestions", request);
        const expected = await inProcessTransport(algorithm)("GetSuggestions", request);
        if (Buffer.compare(reply, expected) !== 0) wrongReplies++;
        experiment.workload.accept(reply);
        idle.push(++experiment.trials < TRIALS ? experiment : begin());
        if (10 * ++done >= (samples.length + 1) * calls) samples.push(anonymousMemory(pid).now);
        onCall(done);
      }
    };
    await Promise.all(Array.from({ length: CALLERS }, caller));
    return { wrongReplies, memoryMib: samples };
  });
}
