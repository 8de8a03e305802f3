import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { credentials } from "@grpc/grpc-js";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { testService } from "../support/service.js";
import { health } from "../support/wire.js";

describe.skipIf(spawnSync("openssl", ["version"]).error)("TLS (needs openssl)", () => {
  let folder;
  const path = (file) => join(folder, file);
  const pem = (file) => readFileSync(path(file));
  beforeAll(() => {
    folder = mkdtempSync(join(tmpdir(), "dowser-tls-"));
    for (const name of ["server", "client", "stranger"]) {
      const args = `req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=${name} -addext subjectAltName=DNS:${name} -keyout ${name}.key -out ${name}.crt`;
      execFileSync("openssl", args.split(" "), { cwd: folder, stdio: "ignore" });
    }
  });
  afterAll(() => rmSync(folder, { recursive: true }));

  const as = (name) => ({
    creds: credentials.createSsl(pem("server.crt"), name && pem(`${name}.key`), name && pem(`${name}.crt`)),
    channel: { "grpc.ssl_target_name_override": "server" },
  });
  const codes = async (service) => {
    const callers = [{}, as(undefined), as("stranger"), as("client")];
    return (await Promise.all(callers.map((options) => service.send(health.Check, {}, options)))).map(
      ({ code }) => code,
    );
  };
  const identity = () => ["--tls-cert", path("server.crt"), "--tls-key", path("server.key")];

  test("refuses plain text", async () => {
    expect(await codes(await testService("random", { flags: identity() }))).toEqual([
      "UNAVAILABLE",
      "OK",
      "OK",
      "OK",
    ]);
  });

  test("with an authority, takes only its clients", async () => {
    const service = await testService("random", {
      flags: identity(),
      env: { DOWSER_TLS_CLIENT_CA: path("client.crt") },
    });
    expect(await codes(service)).toEqual(["UNAVAILABLE", "UNAVAILABLE", "UNAVAILABLE", "OK"]);
  });

  test("names the flag of a key that does not match", async () => {
    await expect(testService("random", { flags: identity().with(3, path("client.key")) })).rejects.toThrow(
      "--tls-key: cannot use",
    );
  });
});
