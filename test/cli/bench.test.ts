import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, test, vi } from "vitest";
import { testService } from "../support/service.js";
import { temporaryFolder } from "../support/temporary.js";

const small = ["--only", "branin-2,learning-basin-5", "--seeds", "2", "--trials", "12", "--trainings", "2"];
const start = (args, cache) =>
  spawn(process.execPath, ["dist/cli/dowser.js", "bench", "--cache", cache, ...args]);

async function bench(args, cache = temporaryFolder()) {
  const child = start(args, cache);
  const [stdout, stderr, [status]] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    once(child, "close"),
  ]);
  return { stdout, stderr, status };
}
const runsOf = async (...args) => JSON.parse((await bench([...args, ...small, "--json"])).stdout).runs;
const regretsOf = (runs) => runs.map(({ regrets }) => regrets);

test("gives the same numbers over gRPC, in process, and through an endpoint whose name it finds", async () => {
  const overGrpc = await runsOf("auto");
  expect(overGrpc).toHaveLength(8);
  expect(await runsOf("auto", "--in-process")).toEqual(overGrpc);

  const { address } = await testService("auto");
  const log = join(temporaryFolder(), "restarts");
  const endpoint = await runsOf("--endpoint", address, "--restart-command", `echo >> ${log}`);
  expect(endpoint[0].contender).toBe(`auto@${address}`);
  expect(regretsOf(endpoint)).toEqual(regretsOf(overGrpc));
  expect(readFileSync(log, "utf8")).toBe("\n".repeat(4));
});

test("prints ratios, and writes JSON and plots in which a name stays text", async () => {
  const out = temporaryFolder();
  const { address } = await testService("tpe", { flags: ["--alias", "<b>&"] });
  const { stdout } = await bench(["tpe,gamma=0.5", "--endpoint", `<b>&@${address}`, ...small, "--out", out]);
  expect(stdout).toMatch(/^tpe,gamma=0.5 +2 +[\d.]+ +[\d.]+× \([\d.]+ to [\d.]+\)$/m);
  expect(readdirSync(out)).toEqual(
    expect.arrayContaining(["results.json", "formulas.svg", "curves-learning.svg"]),
  );
  const svg = readFileSync(join(out, "formulas.svg"), "utf8");
  expect(svg).toContain("&lt;b&gt;&amp;");
  expect(svg).not.toContain("<b>");
});

test("resumes after it is killed, with the same result", async () => {
  const args = ["tpe", "--against", "tpe", "--only", "smooth", "--seeds", "6", "--trials", "30", "--json"];
  const cache = temporaryFolder();
  const results = join(cache, "results");
  const first = start([...args, "--in-process"], cache);
  await vi.waitUntil(() => existsSync(results) && readdirSync(results).length > 0, {
    timeout: 30_000,
    interval: 5,
  });
  first.kill("SIGKILL");
  await once(first, "close");

  const resumed = await bench([...args, "--in-process"], cache);
  expect(resumed.stderr).not.toContain("/18 ");
  const whole = await bench([...args, "--in-process"]);
  expect(whole.stderr).toContain("18/18 ");
  expect(resumed.stdout).toBe(whole.stdout);
});

test.each([
  [["tpee"], 'did you mean "tpe"?'],
  [["tpe,gamma"], "NAME=VALUE"],
  [["tpe,gamma=2", "--in-process"], "algorithmSettings.gamma: must be"],
  [["--only", "smoth"], 'did you mean "smooth"?'],
  [["hyperband", "--only", "smooth"], "needs a task with learning curves"],
  [["optuna-tpe"], "--install-peers"],
  [["--tasks", "no-such-folder"], "no-such-folder"],
  [["--endpoint", "nowhere"], "HOST:PORT"],
  [["--seeds", "0"], "from 1 to"],
])("%j is refused with status 2", async (args, message) => {
  expect(await bench(args)).toMatchObject({
    status: 2,
    stdout: "",
    stderr: expect.stringContaining(message),
  });
});
