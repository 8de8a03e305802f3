import { status } from "@grpc/grpc-js";
import type { Algorithm } from "../algorithms/algorithm.js";
import type { Transport } from "../services/client/transport.js";
import { Responder } from "../services/worker/responder.js";

/** Hands the same bytes to the same code as a service does, without the network and the threads. */
export function inProcessTransport(algorithm: Algorithm): Transport {
  const responder = new Responder(algorithm, { aliases: [], cacheBytes: 2 ** 24 });
  return async (method, bytes) => {
    const answer = responder.answer({ protocol: "v1beta1", method, bytes });
    if (answer.code === "OK") return answer.bytes;
    throw Object.assign(new Error(`${answer.code}: ${answer.message}`), { code: status[answer.code] });
  };
}
