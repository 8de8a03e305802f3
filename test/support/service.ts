import { spawn } from "node:child_process";
import { once } from "node:events";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { onTestFinished } from "vitest";
import { call } from "./wire.js";

/** Stands for the default volume, which a test must not write to, where it is not mounted. */
const absentVolume = join(tmpdir(), `dowser-absent-${process.pid}`);

/** Starts a built service in a process of its own. */
export async function startService(algorithm, { flags = [], env = {}, command = undefined } = {}) {
  const [program, ...args] = command ?? [process.execPath, `dist/services/${algorithm}/index.js`];
  const child = spawn(program, [...args, "--port", "0", ...flags], {
    env: { ...process.env, DOWSER_VOLUME: absentVolume, ...env },
    stdio: ["ignore", "ignore", "pipe"],
  });
  const exited = once(child, "close");
  const lines = [];
  const listening = await new Promise((resolve, reject) => {
    createInterface(child.stderr).on("line", (line) => {
      lines.push(line);
      if (line.includes('"msg":"listening"')) resolve(JSON.parse(line));
    });
    exited.then(() => reject(new Error(`The service ended:\n${lines.join("\n")}`)));
  });
  const address = `127.0.0.1:${listening.port}`;
  return {
    child,
    exited,
    address,
    listening,
    logs: () => lines.map((line) => JSON.parse(line)),
    send: (method, request, options) => call(address, method, request, options),
    async kill() {
      child.kill("SIGKILL");
      await exited;
    },
  };
}

/** A service that ends with the current test. */
export async function testService(algorithm, options) {
  const service = await startService(algorithm, options);
  onTestFinished(service.kill);
  return service;
}

/** Sends each call to a new process, which is killed afterwards. */
export const restarting = (algorithm) => async (method, request) => {
  const service = await startService(algorithm);
  try {
    return await service.send(method, request);
  } finally {
    await service.kill();
  }
};
