import { execFile } from "node:child_process";
import { once } from "node:events";
import { createServer as createHttp2Server, type ServerHttp2Stream } from "node:http2";
import { type AddressInfo, createServer, type Server as NetServer } from "node:net";
import { fileURLToPath } from "node:url";
import {
  Server,
  ServerCredentials,
  type ServerUnaryCall,
  type ServiceDefinition,
  type sendUnaryData,
  status,
} from "@grpc/grpc-js";
import { loadSync } from "@grpc/proto-loader";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { parseArguments } from "../../services/probe/arguments.js";

interface Outcome {
  readonly exit: unknown;
  readonly stderr: string;
}

const fromRoot = (path: string): string => fileURLToPath(new URL(`../../${path}`, import.meta.url));

function probe(...args: string[]): Promise<Outcome> {
  return new Promise((resolve) => {
    const command = [fromRoot("dist/probe/grpc_health_probe.cjs"), ...args];
    execFile(process.execPath, command, { timeout: 20_000 }, (error, _stdout, stderr) =>
      resolve({ exit: error ? error.code : 0, stderr }),
    );
  });
}

/** The default timeouts of one second are too tight for a machine that is running other tests. */
const patient = ["-connect-timeout=10s", "-rpc-timeout=10s"];

async function listen(server: NetServer): Promise<string> {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return `-addr=127.0.0.1:${(server.address() as AddressInfo).port}`;
}

describe("against a gRPC health service", () => {
  // Its length takes two bytes as a varint, and differs from its count of characters.
  const longName = "é".repeat(150);
  const statuses: Readonly<Record<string, string>> = {
    "": "SERVING",
    "manager.v1beta1.Suggestion": "SERVING",
    [longName]: "SERVING",
    draining: "NOT_SERVING",
    undecided: "UNKNOWN",
  };
  const server = new Server();
  let port: number;

  beforeAll(async () => {
    const definition = loadSync(fromRoot("proto/grpc/health.proto"), { defaults: true })[
      "grpc.health.v1.Health"
    ];
    server.addService(definition as ServiceDefinition, {
      Check({ request }: ServerUnaryCall<{ service: string }, unknown>, reply: sendUnaryData<unknown>): void {
        if (request.service === "silent") return;
        const known = statuses[request.service];
        if (known) reply(null, known === "UNKNOWN" ? {} : { status: known });
        else reply({ code: status.NOT_FOUND, details: "no such service" });
      },
    });
    port = await new Promise<number>((resolve, reject) =>
      server.bindAsync("127.0.0.1:0", ServerCredentials.createInsecure(), (error, bound) =>
        error ? reject(error) : resolve(bound),
      ),
    );
  });
  afterAll(() => server.forceShutdown());

  test.each([
    ["Katib's name", "manager.v1beta1.Suggestion", 0, "status: SERVING"],
    ["the whole server", "", 0, "status: SERVING"],
    ["a long name", longName, 0, "status: SERVING"],
    ["an unknown service", "other", 3, "gRPC status 5 no such service"],
    ["a service that is not serving", "draining", 4, "NOT_SERVING"],
    ["an empty reply", "undecided", 4, "UNKNOWN"],
  ])("%s gives the real probe's exit status", async (_case, service, exit, text) => {
    const outcome = await probe(`-addr=:${port}`, `-service=${service}`, ...patient);
    expect(outcome).toEqual({ exit, stderr: expect.stringContaining(text) });
  });

  test("a call that is never answered exits 3", async () => {
    const outcome = await probe(`-addr=:${port}`, "-service=silent", ...patient, "-rpc-timeout=100ms");
    expect(outcome).toEqual({ exit: 3, stderr: expect.stringContaining("no reply within 100 ms") });
  });
});

describe("against something else", () => {
  test("a listener that never speaks exits 2", async () => {
    const address = await listen(createServer((socket) => socket.on("error", () => {}).resume()));
    expect(await probe(address, "-connect-timeout=100ms")).toEqual({
      exit: 2,
      stderr: expect.stringContaining("timed out"),
    });
  });

  test("a listener that hangs up exits 2", async () => {
    const address = await listen(createServer((socket) => socket.destroy()));
    expect(await probe(address, ...patient)).toEqual({
      exit: 2,
      stderr: expect.stringContaining("cannot connect"),
    });
  });

  test.each([
    ["no gRPC status", {}, [0, 0, 0, 0, 2, 8, 1], "status missing"],
    ["no message", { "grpc-status": "0" }, [], "not a HealthCheckResponse"],
    ["a message cut short", { "grpc-status": "0" }, [0, 0, 0, 0, 9, 8, 1], "not a HealthCheckResponse"],
    ["another message", { "grpc-status": "0" }, [0, 0, 0, 0, 2, 16, 1], "not a HealthCheckResponse"],
  ])("a reply with %s exits 3", async (_case, headers, body, text) => {
    const server = createHttp2Server().on("stream", (stream: ServerHttp2Stream) => {
      stream.on("error", () => {}).resume();
      stream.respond(headers);
      stream.end(Buffer.from(body));
    });
    expect(await probe(await listen(server), ...patient)).toEqual({
      exit: 3,
      stderr: expect.stringContaining(text),
    });
  });
});

describe("arguments", () => {
  test("are read as Go reads them", () => {
    expect(parseArguments(["--addr", "[::1]:80", "-service=a=b", "-rpc-timeout", "1m1.5s"])).toEqual({
      hosts: ["[::1]"],
      port: 80,
      service: "a=b",
      connectTimeoutMs: 1000,
      rpcTimeoutMs: 61_500,
    });
  });

  test.each([
    [["-addr=6789"], 'got "6789"'],
    [["-addr=:70000"], 'got ":70000"'],
    [["-addr"], "needs a value"],
    [["-addr=:1", "-tls"], 'unknown argument "-tls"'],
    [["-addr=:1", "-rpc-timeout=5"], "positive duration"],
    [["-addr=:1", "-rpc-timeout=1sec"], "positive duration"],
    [["-addr=:1", "-connect-timeout=0s"], "positive duration"],
  ])("%j is refused", (args, text) => {
    expect(() => parseArguments(args)).toThrow(text);
  });

  test("a missing address exits 1", async () => {
    expect(await probe()).toEqual({ exit: 1, stderr: expect.stringContaining("-addr") });
  });
});
