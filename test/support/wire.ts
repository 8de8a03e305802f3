// A client that shares no code with the service: it reads the .proto files with @grpc/proto-loader.
import { Client, credentials, status } from "@grpc/grpc-js";
import { loadSync } from "@grpc/proto-loader";
import { Responder } from "../../services/worker/responder.js";

export const definitions = loadSync(["katib/v1beta1.proto", "katib/v1alpha3.proto", "grpc/health.proto"], {
  includeDirs: ["proto"],
  enums: String,
  defaults: true,
});
export const beta = definitions["api.v1.beta1.Suggestion"];
export const alpha = definitions["api.v1.alpha3.Suggestion"];
export const health = definitions["grpc.health.v1.Health"];

/** Sends a message, or raw bytes, on a new connection. Resolves to { code, message } or { code: "OK", reply }. */
export function call(
  address,
  method,
  request,
  { creds = credentials.createInsecure(), deadlineMs = 60_000, channel = {}, signal } = {},
) {
  const client = new Client(address, creds, {
    "grpc.use_local_subchannel_pool": 1,
    "grpc.max_receive_message_length": -1,
    ...channel,
  });
  const encode = request instanceof Uint8Array ? Buffer.from : method.requestSerialize;
  return new Promise((resolve) => {
    const pending = client.makeUnaryRequest(
      method.path,
      (message) => encode(message),
      method.responseDeserialize,
      request,
      { deadline: Date.now() + deadlineMs },
      (error, reply) => {
        client.close();
        resolve(error ? { code: status[error.code], message: error.details } : { code: "OK", reply });
      },
    );
    signal?.addEventListener("abort", () => pending.cancel());
  });
}

/** The same calls, answered by a worker's own code without a process in between. */
export function inProcess(algorithm, options = {}) {
  const responder = new Responder(algorithm, { aliases: [], cacheBytes: 2 ** 26, ...options });
  return (method, request) => {
    const answer = responder.answer({
      protocol: method.path.includes("alpha3") ? "v1alpha3" : "v1beta1",
      method: method.path.split("/").at(-1),
      bytes: request instanceof Uint8Array ? request : new Uint8Array(method.requestSerialize(request)),
    });
    return answer.code === "OK"
      ? { ...answer, reply: method.responseDeserialize(Buffer.from(answer.bytes)) }
      : answer;
  };
}
