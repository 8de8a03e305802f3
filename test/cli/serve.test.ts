import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { algorithms } from "../../algorithms/registry.js";
import { cpuQuota } from "../../services/runtime/resources.js";
import { experimentFor, mixedParameters } from "../support/experiments.js";
import { suggestionRequest } from "../support/katib.js";
import { testService } from "../support/service.js";
import { beta } from "../support/wire.js";

const CLI = "dist/cli/dowser.js";
const dowser = (args, env = {}) =>
  spawnSync(process.execPath, [CLI, ...args], {
    encoding: "utf8",
    env: { ...process.env, ...env },
    timeout: 30_000,
  });

test("every algorithm has a service, and every service an algorithm", () => {
  expect(readdirSync("dist/services").sort()).toEqual(
    [...algorithms.map(({ name }) => name), "medianstop"].sort(),
  );
});

test.each(algorithms)("dowser serve $name answers on loopback", async (algorithm) => {
  const env = { DOWSER_HOST: "", DOWSER_PORT: "tcp://127.0.0.1:1" };
  const service = await testService(algorithm.name, {
    command: [process.execPath, CLI, "serve", algorithm.name],
    env,
  });
  expect(service.listening.host).toBe("127.0.0.1");
  expect(
    (
      await service.send(
        beta.GetSuggestions,
        suggestionRequest(experimentFor(algorithm, mixedParameters), [], 2),
      )
    ).code,
  ).toBe("OK");
});

test.each([
  [["serve", "tpee"], {}, 'did you mean "tpe"?'],
  [["serve"], {}, "missing required argument"],
  [["serve", "tpe", "--port", "70000"], {}, "from 0 to 65535"],
  [["serve", "tpe"], { DOWSER_WORKERS: "many" }, "DOWSER_WORKERS"],
  [["serve", "tpe", "--tls-key", "k"], {}, "--tls-cert: TLS needs both"],
  [["serve", "tpe", "--tls-cert", "absent", "--tls-key", "absent"], {}, '--tls-cert: cannot use "absent"'],
  [["sreve"], {}, "Did you mean serve?"],
])("dowser %j %j exits with 2 and names the cause", (args, env, message) => {
  expect(dowser(args, env)).toMatchObject({
    status: 2,
    stdout: "",
    stderr: expect.stringContaining(message),
  });
});

test("a port in use ends the service with 1", async () => {
  const { listening } = await testService("random");
  expect(dowser(["serve", "tpe", "--port", `${listening.port}`])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("EADDRINUSE"),
  });
});

test("--help lists an algorithm's settings", () => {
  expect(dowser(["serve", "hyperband", "--help"])).toMatchObject({
    status: 0,
    stdout: expect.stringContaining("r_l (a number above 0; required)"),
  });
});

test.each([
  [{ "cpu.max": "50000 100000\n" }, 0.5],
  [{ "cpu.max": "max 100000\n" }, Infinity],
  [{ "cpu.cfs_quota_us": "300000\n", "cpu.cfs_period_us": "100000\n" }, 3],
  [{ "cpu.cfs_quota_us": "-1\n", "cpu.cfs_period_us": "100000\n" }, Infinity],
  [{}, Infinity],
])("reads the CPU quota from %j", (files, cores) => {
  expect(cpuQuota((path) => files[path.split("/").at(-1)] ?? "")).toBe(cores);
});
