import { connect } from "node:http2";
import type { Transport } from "../../services/client/transport.js";
import { serviceName } from "../../services/job.js";

const HEADER = 5;

/** gRPC on a new connection each time, straight on HTTP/2. It shows how much of a round trip is the client's own. */
export function bareTransport(address: string): Transport {
  return (method, request) => {
    const session = connect(`http://${address}`);
    return new Promise<Uint8Array>((resolve, reject) => {
      const stream = session.on("error", reject).request({
        ":method": "POST",
        ":path": `/${serviceName("v1beta1")}/${method}`,
        "content-type": "application/grpc",
        "grpc-timeout": "60S",
        te: "trailers",
      });
      const chunks: Buffer[] = [];
      let outcome: Record<string, unknown> = {};
      const keep = (headers: Record<string, unknown>): void => {
        outcome = headers;
      };
      stream
        .on("error", reject)
        .on("response", keep)
        .on("trailers", keep)
        .on("data", (chunk: Buffer) => chunks.push(chunk));
      stream.on("close", () => {
        if (outcome["grpc-status"] === "0") resolve(Buffer.concat(chunks).subarray(HEADER));
        else
          reject(
            new Error(decodeURIComponent(String(outcome["grpc-message"] ?? "The call ended with no status"))),
          );
      });
      const header = Buffer.alloc(HEADER);
      header.writeUInt32BE(request.length, 1);
      stream.write(header);
      stream.end(request);
    }).finally(() => session.close());
  };
}
