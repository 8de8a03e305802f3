import { parentPort, workerData } from "node:worker_threads";
import type { Algorithm } from "../../algorithms/algorithm.js";
import { garbageMeter } from "../garbage.js";
import type { Job, WorkerOptions } from "../job.js";
import { transferable } from "../transfer.js";
import { Responder } from "./responder.js";

export function answerJobs(algorithm: Algorithm): void {
  const options: WorkerOptions = workerData;
  const responder = new Responder(algorithm, options);
  const dropped = garbageMeter(options.garbageBytes, "all");
  parentPort?.on("message", (job: Job) => {
    const answer = responder.answer(job);
    // This runs after the reply has left, and once nothing here refers to the request.
    setImmediate(dropped, job.bytes.length);
    if (answer.code !== "OK") return parentPort?.postMessage(answer);
    const bytes = transferable(answer.bytes);
    parentPort?.postMessage({ ...answer, bytes }, [bytes.buffer]);
  });
}
