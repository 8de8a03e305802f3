import { parentPort, workerData } from "node:worker_threads";
import type { Algorithm } from "../../algorithms/algorithm.js";
import type { Job, WorkerOptions } from "../job.js";
import { transferable } from "../transfer.js";
import { Responder } from "./responder.js";

export function answerJobs(algorithm: Algorithm): void {
  const responder = new Responder(algorithm, workerData as WorkerOptions);
  parentPort?.on("message", (job: Job) => {
    const answer = responder.answer(job);
    if (answer.code !== "OK") return parentPort?.postMessage(answer);
    const bytes = transferable(answer.bytes);
    parentPort?.postMessage({ ...answer, bytes }, [bytes.buffer]);
  });
}
