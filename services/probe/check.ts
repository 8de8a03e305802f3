import { type ClientHttp2Session, connect, type IncomingHttpHeaders } from "node:http2";
import type { ProbeOptions } from "./arguments.js";
import { ProbeFailure } from "./failure.js";
import { decodeCheckResponse, encodeCheckRequest } from "./health-wire.js";

/** Calls grpc.health.v1.Health/Check once, and gives the name of the status. */
export async function checkHealth(options: ProbeOptions): Promise<string> {
  const session = await connectToAny(options);
  try {
    return decodeCheckResponse(await call(session, options));
  } finally {
    session.destroy();
  }
}

async function connectToAny({ hosts, port, connectTimeoutMs }: ProbeOptions): Promise<ClientHttp2Session> {
  const deadline = performance.now() + connectTimeoutMs;
  const reasons: string[] = [];
  for (const host of hosts) {
    try {
      return await open(`http://${host}:${port}`, Math.max(deadline - performance.now(), 1));
    } catch (error: unknown) {
      reasons.push(`${host}:${port} (${error instanceof Error ? error.message : error})`);
    }
  }
  throw new ProbeFailure("noConnection", `cannot connect to ${reasons.join(" or ")}`);
}

function open(url: string, timeoutMs: number): Promise<ClientHttp2Session> {
  return new Promise((resolve, reject) => {
    const session = connect(url);
    const fail = (error: Error): void => {
      reject(error);
      session.destroy();
    };
    const timer = setTimeout(() => fail(new Error("timed out")), timeoutMs);
    session.on("error", fail);
    session.once("close", () => fail(new Error("closed by the other side")));
    // The kernel accepts connections even for a frozen process; only the server's settings show life.
    session.once("remoteSettings", () => {
      clearTimeout(timer);
      resolve(session);
    });
  });
}

function call(session: ClientHttp2Session, { service, rpcTimeoutMs }: ProbeOptions): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const fail = (reason: string): void =>
      reject(new ProbeFailure("callFailed", `the health call failed: ${reason}`));
    setTimeout(() => fail(`no reply within ${rpcTimeoutMs} ms`), rpcTimeoutMs).unref();

    const stream = session.request({
      ":method": "POST",
      ":path": "/grpc.health.v1.Health/Check",
      "content-type": "application/grpc",
      te: "trailers",
    });
    const chunks: Buffer[] = [];
    // An error with no body carries its status in the headers, any other reply in the trailers.
    const metadata: IncomingHttpHeaders = {};
    stream.on("response", (headers: IncomingHttpHeaders) => Object.assign(metadata, headers));
    stream.on("trailers", (trailers: IncomingHttpHeaders) => Object.assign(metadata, trailers));
    stream.on("data", (chunk: Buffer) => chunks.push(chunk));
    stream.on("error", (error: Error) => fail(error.message));
    stream.on("close", () => {
      const { "grpc-status": status = "missing", "grpc-message": message = "" } = metadata;
      if (status === "0") resolve(Buffer.concat(chunks));
      else fail(`gRPC status ${status} ${unescapeMessage(String(message))}`.trimEnd());
    });
    stream.end(encodeCheckRequest(service));
  });
}

function unescapeMessage(message: string): string {
  try {
    return decodeURIComponent(message);
  } catch {
    return message;
  }
}
