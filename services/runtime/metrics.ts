import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import client from "prom-client";
import type { CallContext } from "./calls.js";
import type { WorkerPool } from "./pool.js";

export interface Metrics extends Required<Pick<CallContext, "observe">> {
  readonly port: number;
  close(): void;
}

function watchPool(pool: WorkerPool): void {
  new client.Gauge({
    name: "dowser_queued_calls",
    help: "Calls that wait for a worker.",
    collect(): void {
      this.set(pool.waiting);
    },
  });
  new client.Gauge({
    name: "dowser_busy_workers",
    help: "Workers that are serving a call.",
    collect(): void {
      this.set(pool.busy);
    },
  });
  new client.Counter({
    name: "dowser_workers_lost_total",
    help: "Workers that died, or were ended because their call was cancelled.",
    collect(): void {
      this.reset();
      this.inc(pool.lost);
    },
  });
}

export async function serveMetrics(host: string, port: number, pool?: WorkerPool): Promise<Metrics> {
  const { register } = client;
  client.collectDefaultMetrics();
  const durations = new client.Histogram({
    name: "dowser_call_duration_seconds",
    help: "Time from a request's arrival to its answer.",
    labelNames: ["method", "code"],
    buckets: [0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10, 60],
  });
  if (pool) watchPool(pool);

  const server = createServer(async (request, response) => {
    if (request.url?.split("?")[0] !== "/metrics") response.writeHead(404).end("Metrics are at /metrics\n");
    else response.writeHead(200, { "content-type": register.contentType }).end(await register.metrics());
  });
  await once(server.listen(port, host), "listening");
  return {
    port: (server.address() as AddressInfo).port,
    observe: (method, code, seconds) => durations.observe({ method, code }, seconds),
    close: () => server.close().closeAllConnections(),
  };
}
