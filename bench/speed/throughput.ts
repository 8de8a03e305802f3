import type { Algorithm } from "../../algorithms/algorithm.js";
import { launchService } from "../../services/client/launch.js";
import { using } from "./latency.js";
import { type Size, Workload } from "./workload.js";

const CALLERS = 4;

/** Calls a second, from several callers at once, each with an experiment of its own. */
export function measureThroughput(
  algorithm: Algorithm,
  size: Size,
  workers: number,
  calls: number,
): Promise<number> {
  const requests = Array.from({ length: CALLERS }, (_, i) =>
    new Workload(algorithm, size, `caller-${i}`).request(),
  );
  return using(launchService(algorithm.name, ["--workers", String(workers)]), async (transport) => {
    const round = async (): Promise<number> => {
      const started = performance.now();
      await Promise.all(
        requests.map(async (request) => {
          for (let call = 0; call < calls; call++) await transport("GetSuggestions", request);
        }),
      );
      return (1000 * CALLERS * calls) / (performance.now() - started);
    };
    // The first round starts the workers and compiles their code.
    await round();
    return round();
  });
}
