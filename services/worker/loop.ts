import { parentPort, workerData } from "node:worker_threads";
import type { Algorithm } from "../../algorithms/algorithm.js";
import { garbageMeter } from "../garbage.js";
import type { Job, WorkerOptions } from "../job.js";
import { transferable } from "../transfer.js";
import { Responder } from "./responder.js";

export function answerJobs(algorithm: Algorithm): void {
  const options: WorkerOptions = workerData;
  const dropped = garbageMeter(options.garbageBytes, "young");
  // A cached buffer has grown old, and only a slow full collection would free it. Moving its memory to a new
  // owner lets a quick one do so. That waits until the reply has left.
  const free = (buffer: ArrayBuffer): void =>
    dropped(structuredClone(buffer, { transfer: [buffer] }).byteLength);
  const responder = new Responder(algorithm, options, (buffer) => setImmediate(free, buffer as ArrayBuffer));
  parentPort?.on("message", (job: Job) => {
    const answer = responder.answer(job);
    if (answer.code !== "OK") return parentPort?.postMessage(answer);
    const bytes = transferable(answer.bytes);
    parentPort?.postMessage({ ...answer, bytes }, [bytes.buffer]);
  });
}
