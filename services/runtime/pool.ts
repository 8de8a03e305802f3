import { type ResourceLimits, Worker } from "node:worker_threads";
import type { Answer, Job, WorkerOptions } from "../job.js";
import { transferable } from "../transfer.js";

export interface PoolOptions {
  readonly entry: URL;
  readonly workerData: WorkerOptions;
  readonly resourceLimits: ResourceLimits;
  readonly size: number;
  readonly queueLength: number;
  readonly queueBytes: number;
  onWorkerLost(reason: string): void;
}

interface Task {
  readonly job: Job;
  readonly experiment: string;
  finish(answer: Answer): void;
}

interface Seat {
  readonly worker: Worker;
  /** The experiments last served here, whose trials this worker has cached. */
  readonly experiments: Set<string>;
  task?: Task;
  /** Set while the worker finishes a call that nobody waits for. */
  eviction?: NodeJS.Timeout;
  terminating?: Promise<number>;
}

/** Most cancelled calls end within this time, which costs less than a new worker with an empty cache. */
const CANCEL_GRACE_MS = 250;
const REMEMBERED_EXPERIMENTS = 256;

/** Worker threads behind one bounded queue. They start as load needs them, and a dead one is replaced. */
export class WorkerPool {
  private readonly options: PoolOptions;
  private readonly seats = new Set<Seat>();
  private readonly queue: Task[] = [];

  constructor(options: PoolOptions) {
    this.options = options;
    this.addSeat();
  }

  /** How many workers have died, or were ended because their call was cancelled. */
  lost = 0;

  get waiting(): number {
    return this.queue.length;
  }

  get busy(): number {
    return [...this.seats].filter(({ task }) => task).length;
  }

  /** Takes over the job's bytes. Calls `finish` at most once, and returns a function that cancels. */
  submit(task: Task): () => void {
    const { queueLength, queueBytes } = this.options;
    this.queue.push(task);
    this.dispatch();
    const bytes = this.queue.reduce((sum, { job }) => sum + job.bytes.length, 0);
    if (this.queue.length > queueLength || bytes > queueBytes) {
      this.queue.pop();
      const message = `The queue is full: it holds ${queueLength} calls or ${queueBytes} bytes. Try again shortly`;
      task.finish({ code: "RESOURCE_EXHAUSTED", message });
    }
    return () => this.cancel(task);
  }

  async close(): Promise<void> {
    const seats = [...this.seats];
    this.seats.clear();
    // Otherwise a last answer would start a new worker for a waiting call.
    for (const task of this.queue.splice(0))
      task.finish({ code: "UNAVAILABLE", message: "The service is stopping" });
    for (const { eviction } of seats) clearTimeout(eviction);
    await Promise.all(seats.map(({ worker }) => worker.terminate()));
  }

  private cancel(task: Task): void {
    const place = this.queue.indexOf(task);
    const seat = [...this.seats].find((candidate) => candidate.task === task && !candidate.eviction);
    if (place < 0 && seat === undefined) return;
    if (seat === undefined) this.queue.splice(place, 1);
    else {
      seat.eviction = setTimeout(() => {
        seat.terminating = seat.worker.terminate();
      }, CANCEL_GRACE_MS);
    }
    task.finish({ code: "CANCELLED", message: "The caller left, or its deadline passed" });
  }

  private dispatch(): void {
    while (this.queue.length > 0) {
      const task = this.queue[0];
      const idle = [...this.seats].filter((seat) => seat.task === undefined);
      // A cache only saves time, so a call does not wait for its own worker while another is free.
      let seat = idle.find(({ experiments }) => experiments.has(task.experiment)) ?? idle.at(0);
      if (seat === undefined && this.seats.size < this.options.size) seat = this.addSeat();
      if (seat === undefined) return;

      this.queue.shift();
      seat.task = task;
      for (const { experiments } of this.seats) experiments.delete(task.experiment);
      const { experiments } = seat;
      if (experiments.add(task.experiment).size > REMEMBERED_EXPERIMENTS)
        experiments.delete([...experiments][0]);
      const bytes = transferable(task.job.bytes);
      seat.worker.postMessage({ ...task.job, bytes }, [bytes.buffer]);
    }
  }

  private addSeat(): Seat {
    const { entry, workerData, resourceLimits } = this.options;
    const seat: Seat = { worker: new Worker(entry, { workerData, resourceLimits }), experiments: new Set() };
    let failure: NodeJS.ErrnoException | undefined;
    seat.worker.on("message", (answer: Answer) => this.release(seat, answer));
    seat.worker.on("error", (error: Error) => {
      failure = error;
    });
    seat.worker.on("exit", () => {
      if (!this.seats.delete(seat)) return;
      const reason = failure?.message ?? (seat.eviction ? "its call was cancelled" : "it was stopped");
      this.lost++;
      this.options.onWorkerLost(reason);
      const code = failure?.code === "ERR_WORKER_OUT_OF_MEMORY" ? "RESOURCE_EXHAUSTED" : "UNAVAILABLE";
      this.release(seat, { code, message: `The worker serving this call ended: ${reason}` });
    });
    this.seats.add(seat);
    return seat;
  }

  private release(seat: Seat, answer: Answer): void {
    const { task, eviction } = seat;
    // A worker that is being terminated may still answer. It keeps its seat, taking no work, until it exits.
    if (seat.terminating && this.seats.has(seat)) return;
    clearTimeout(eviction);
    seat.task = seat.eviction = undefined;
    if (eviction === undefined) task?.finish(answer);
    this.dispatch();
  }
}
