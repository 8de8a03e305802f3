import { setFlagsFromString } from "node:v8";
import { medianstop } from "../../algorithms/medianstop/index.js";
import { usableHost } from "../runtime/host.js";
import { planMemory } from "../runtime/memory.js";
import { DRAIN_MS, makeLogger, nextSignal } from "../runtime/serve.js";
import { listen } from "../runtime/server.js";
import { earlyStoppingOffer } from "./calls.js";
import type { EarlyStoppingOptions } from "./options.js";

/** Serves until SIGTERM or SIGINT, then finishes the calls under way. They mostly wait, so one thread does. */
export async function serveEarlyStopping(options: EarlyStoppingOptions): Promise<void> {
  // A main thread takes no resourceLimits, and a long history would grow its young generation by tens of MiB.
  setFlagsFromString("--semi-space-growth-factor=1");
  const log = makeLogger(medianstop.name, options.logLevel);
  const stopSignal = nextSignal();
  const memory = planMemory({ ...options, workers: 1 });
  const host = await usableHost(options.host);
  const { metricsPort } = options;
  const metrics =
    metricsPort === undefined
      ? undefined
      : await (await import("../runtime/metrics.js")).serveMetrics(host, metricsPort);
  try {
    const offer = earlyStoppingOffer({ options, memory, log, observe: metrics?.observe });
    const server = await listen({ ...options, host }, memory, offer, log);
    const { maxRequestBytes } = memory;
    log.info({ host, port: server.port, metricsPort: metrics?.port, maxRequestBytes }, "listening");

    log.info({ signal: await stopSignal }, "stopping");
    await server.drain(DRAIN_MS);
  } finally {
    metrics?.close();
  }
  log.info("stopped");
}
