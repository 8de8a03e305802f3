import { isIPv6 } from "node:net";
import { logVerbosity, Server, setLogger, setLogVerbosity } from "@grpc/grpc-js";
import type { Logger } from "pino";
import { credentialsFor } from "./credentials.js";
import { addHealth } from "./health.js";
import { boundedIntake } from "./intake.js";
import type { MemoryPlan } from "./memory.js";
import type { ServeOptions } from "./options.js";
import { addReflection } from "./reflection.js";

/** What a server offers, beside health and reflection. */
export interface Offer {
  /** The services' full names. */
  readonly names: readonly string[];
  addTo(server: Server): void;
  isBusy(): boolean;
}

export interface Listening {
  readonly port: number;
  /** Takes no new calls, and gives those under way some time to end. */
  drain(milliseconds: number): Promise<void>;
}

/** Time for a request to arrive whole, or for a reply to leave. */
const QUIET_MS = 2000;

export async function listen(
  options: ServeOptions,
  memory: MemoryPlan,
  offer: Offer,
  log: Logger,
): Promise<Listening> {
  const credentials = credentialsFor(options);
  setLogVerbosity(logVerbosity.ERROR);
  setLogger({ error: (...parts: unknown[]) => log.debug(parts.join(" ")) });
  const server = new Server({
    "grpc.max_receive_message_length": memory.maxRequestBytes,
    interceptors: [boundedIntake(memory)],
    "grpc.enable_channelz": 0,
    // HTTP/2's default of 64 KiB makes a long history wait for many round trips.
    "grpc-node.flow_control_window": 2 ** 22,
  });
  offer.addTo(server);
  addHealth(server, offer.names);
  addReflection(server, offer.names);

  const address = `${isIPv6(options.host) ? `[${options.host}]` : options.host}:${options.port}`;
  const port = await new Promise<number>((resolve, reject) => {
    server.bindAsync(address, credentials, (error, bound) =>
      error ? reject(new Error(`cannot listen on ${address}: ${error.message}`)) : resolve(bound),
    );
  });
  return {
    port,
    drain: (milliseconds) =>
      new Promise((resolve) => {
        const deadline = performance.now() + milliseconds;
        let lastBusy = performance.now();
        // A connection that never speaks would hold a polite shutdown open for ever.
        const watch = setInterval(() => {
          const now = performance.now();
          if (offer.isBusy()) lastBusy = now;
          if (now < Math.min(deadline, lastBusy + QUIET_MS)) return;
          server.forceShutdown();
          finish();
        }, 100);
        const finish = (): void => {
          clearInterval(watch);
          resolve();
        };
        server.tryShutdown(finish);
      }),
  };
}
