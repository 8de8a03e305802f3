import { type handleUnaryCall, type Server, status } from "@grpc/grpc-js";
import type { Logger } from "pino";
import { type Answer, type Method, methods, type Protocol, protocols, serviceName } from "../job.js";
import { asBuffer } from "../wire/buffer.js";
import { peekExperimentName } from "../wire/experiment-name.js";
import type { WorkerPool } from "./pool.js";
import type { Offer } from "./server.js";

export interface CallContext {
  readonly pool: WorkerPool;
  readonly log: Logger;
  readonly observe?: (method: string, code: string, seconds: number) => void;
}

const MOST_WARNINGS = 10;

function handlerFor(
  protocol: Protocol,
  method: Method,
  { pool, log, observe }: CallContext,
): handleUnaryCall<Uint8Array, Uint8Array> {
  return (call, respond) => {
    const started = performance.now();
    const experiment = peekExperimentName(call.request);
    const finish = (answer: Answer): void => {
      const milliseconds = performance.now() - started;
      const fields = {
        experiment,
        method,
        code: answer.code,
        milliseconds: Math.round(milliseconds * 10) / 10,
      };
      if (answer.code === "OK") {
        respond(null, answer.bytes);
        for (const warning of answer.warnings.slice(0, MOST_WARNINGS)) log.warn({ experiment }, warning);
        log.info(fields, "answered");
      } else {
        respond({ code: status[answer.code], details: answer.message });
        log[answer.code === "INTERNAL" ? "error" : "warn"](
          { ...fields, stack: answer.stack },
          answer.message,
        );
      }
      observe?.(method, answer.code, milliseconds / 1000);
    };
    call.on("cancelled", pool.submit({ job: { protocol, method, bytes: call.request }, experiment, finish }));
  };
}

/** Katib's methods. Requests stay bytes on this thread, so that it is always free to answer health checks. */
function addCalls(server: Server, context: CallContext): void {
  for (const protocol of protocols) {
    for (const method of methods) {
      const path = `/${serviceName(protocol)}/${method}`;
      server.register(
        path,
        handlerFor(protocol, method, context),
        asBuffer,
        (bytes): Uint8Array => bytes,
        "unary",
      );
    }
  }
}

export function suggestionOffer(context: CallContext): Offer {
  return {
    names: protocols.map(serviceName),
    addTo: (server) => addCalls(server, context),
    isBusy: () => context.pool.busy > 0,
  };
}
