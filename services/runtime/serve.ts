import { destination, type Logger, pino, stdTimeFunctions } from "pino";
import { usableHost } from "./host.js";
import { planMemory } from "./memory.js";
import type { ServeOptions } from "./options.js";
import { WorkerPool } from "./pool.js";

/** Kubernetes kills a container 30 s after SIGTERM. */
export const DRAIN_MS = 25_000;

export function makeLogger(algorithm: string, level: string): Logger {
  const formatters = { level: (label: string) => ({ level: label }) };
  return pino(
    { level, base: { algorithm }, formatters, timestamp: stdTimeFunctions.isoTime },
    destination({ fd: 2, sync: true }),
  );
}

export function nextSignal(): Promise<NodeJS.Signals> {
  return new Promise((resolve) => {
    process.once("SIGTERM", resolve).once("SIGINT", resolve);
  });
}

/** Serves until SIGTERM or SIGINT, then finishes the calls under way. `entry` is the file that workers run. */
export async function serve(algorithm: string, entry: URL, options: ServeOptions): Promise<void> {
  const log = makeLogger(algorithm, options.logLevel);
  const stopSignal = nextSignal();
  const memory = planMemory(options);
  const { workers, cacheBytes, garbageBytes, replyValues, maxRequestBytes } = memory;
  const volume = options.volume === "none" ? undefined : options.volume;
  // The first worker boots while the gRPC library loads.
  const pool = new WorkerPool({
    entry,
    workerData: { aliases: options.alias ?? [], cacheBytes, garbageBytes, replyValues, volume },
    resourceLimits: { maxYoungGenerationSizeMb: 6, maxOldGenerationSizeMb: memory.heapMib },
    size: workers,
    queueLength: options.queueLength,
    queueBytes: memory.heldBytes,
    onWorkerLost: (reason) => log.warn({ reason }, "worker ended"),
  });
  const closers: (() => unknown)[] = [() => pool.close()];
  try {
    const host = await usableHost(options.host);
    const { metricsPort } = options;
    const metrics =
      metricsPort === undefined
        ? undefined
        : await (await import("./metrics.js")).serveMetrics(host, metricsPort, pool);
    closers.push(() => metrics?.close());
    const [{ listen }, { suggestionOffer }] = await Promise.all([
      import("./server.js"),
      import("./calls.js"),
    ]);
    const offer = suggestionOffer({ pool, log, observe: metrics?.observe });
    const server = await listen({ ...options, host }, memory, offer, log);
    log.info({ host, port: server.port, metricsPort: metrics?.port, workers, maxRequestBytes }, "listening");

    log.info({ signal: await stopSignal }, "stopping");
    await server.drain(DRAIN_MS);
  } finally {
    await Promise.all(closers.map((close) => close()));
  }
  log.info("stopped");
}
