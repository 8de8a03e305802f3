import { isMainThread } from "node:worker_threads";
import type { Algorithm } from "../algorithms/algorithm.js";

/** The body of every entry. The same file starts the server and, in each worker thread, the sampler. */
export async function runService(algorithm: Algorithm, entryUrl: string): Promise<void> {
  if (isMainThread) await (await import("./runtime/main.js")).main(algorithm, new URL(entryUrl));
  else (await import("./worker/loop.js")).answerJobs(algorithm);
}
