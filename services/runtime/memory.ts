export const MIB: number = 2 ** 20;

/** How a service shares out its memory limit. docs/speed.md gives the measurements behind the shares. */
export interface MemoryPlan {
  readonly workers: number;
  readonly maxRequestBytes: number;
  /** All requests that are arriving, waiting or being served. */
  readonly heldBytes: number;
  /** The rest are for each worker. */
  readonly cacheBytes: number;
  readonly heapMib: number;
  readonly garbageBytes: number;
  /** Suggestions times parameters in one reply. */
  readonly replyValues: number;
}

/** Node.js, gRPC and the main thread's heap. */
const BASE_MIB = 40;
const LEAST_WORKER_MIB = 60;

export function planMemory(options: {
  memoryMib: number;
  workers: number;
  maxRequestMib?: number;
}): MemoryPlan {
  const spareMib = options.memoryMib - BASE_MIB;
  const workers = Math.max(1, Math.min(options.workers, Math.floor(spareMib / LEAST_WORKER_MIB)));
  const maxRequestMib = options.maxRequestMib ?? Math.min(256, Math.floor(spareMib / 7));
  const workerMib = spareMib / workers;
  return {
    workers,
    maxRequestBytes: maxRequestMib * MIB,
    heldBytes: Math.max(1.25 * maxRequestMib, spareMib / 7) * MIB,
    cacheBytes: Math.floor(Math.min(64, workerMib / 10) * MIB),
    heapMib: Math.floor(Math.min(1024, workerMib / 3)),
    garbageBytes: Math.min(16, workerMib / 15) * MIB,
    replyValues: Math.floor(2500 * workerMib),
  };
}
