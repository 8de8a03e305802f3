import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { wireExperiment } from "../support/katib.js";
import { end, PopulationRun } from "../support/population.js";
import { testService } from "../support/service.js";
import { temporaryFolder } from "../support/temporary.js";
import { alpha, beta } from "../support/wire.js";

vi.mock("node:fs", async (original) => {
  const real = await original();
  return { ...real, fsyncSync: vi.fn(real.fsyncSync) };
});

/** Five trials that have each saved their own name, and are still running. */
async function started(options = {}) {
  const volume = options.volume ?? temporaryFolder();
  const run = new PopulationRun({ volume, ...options });
  const at = ({ name }, ...path) => join(volume, "test", name, ...path);
  const first = await run.ask(5);
  for (const trial of first) {
    expect(fs.readdirSync(at(trial))).toEqual([]);
    fs.writeFileSync(at(trial, "weights"), trial.name);
  }
  return { volume, run, first, at, weightsOf: (trial) => fs.readFileSync(at(trial, "weights"), "utf8") };
}

test("a service gives each trial a copy of its parent's folder, which any user may change", async () => {
  const volume = temporaryFolder();
  const { send } = await testService("pbt", { flags: ["--volume", volume] });
  const { run, first, at, weightsOf } = await started({ volume, send });
  const large = Buffer.alloc(2 ** 21 + 5, "0123456");
  fs.mkdirSync(at(first[1], "step 1"));
  fs.writeFileSync(at(first[1], "step 1/ü"), large, { mode: 0o600 });
  fs.utimesSync(at(first[1], "step 1/ü"), 1000, 1000);
  end(first, [3, 1, 4, 9, 5]);
  const second = await run.ask(5);
  expect(second.map(weightsOf)).toEqual([0, 1, 2, 1, 4].map((i) => first[i].name));
  expect(fs.readFileSync(at(second[3], "step 1/ü")).equals(large)).toBe(true);
  expect(fs.statSync(at(second[3], "step 1/ü"))).toMatchObject({ mtimeMs: 1e6, mode: 0o100666, nlink: 1 });
  for (const folder of [at(first[0]), at(second[3]), at(second[3], "step 1")])
    expect(fs.statSync(folder).mode & 0o777).toBe(0o777);
});

test("a repeated request leaves alone the folder of a trial that may be running", async () => {
  const { run, first, at, weightsOf } = await started();
  end(first, [1]);
  const [trial] = await run.peek(1);
  fs.writeFileSync(at(trial, "weights"), "trained on");
  expect(await run.peek(1)).toEqual([trial]);
  expect(weightsOf(trial)).toBe("trained on");
});

test("when a reply is lost and more results come, a changed parent gets its own folder", async () => {
  const { run, first, weightsOf } = await started();
  end(first, [9]);
  expect((await run.peek(1)).map(weightsOf)).toEqual([first[0].name]);
  end(first, [9, 1, 2, 3, 4]);
  expect(weightsOf((await run.ask(5))[0])).toBe(first[1].name);
});

test("a copy that fails leaves nothing behind, and the next call makes it", async () => {
  const { volume, run, first, weightsOf } = await started();
  end(first, [1]);
  const before = fs.readdirSync(volume, { recursive: true });
  fs.fsyncSync.mockImplementationOnce(() => {
    throw Object.assign(new Error("EACCES: permission denied"), { code: "EACCES" });
  });
  expect(await run.send(beta.GetSuggestions, run.request(1))).toEqual({
    code: "UNAVAILABLE",
    message: expect.stringMatching(/EACCES.*runs as user \d+/),
  });
  expect(fs.readdirSync(volume, { recursive: true })).toEqual(before);
  expect((await run.ask(1)).map(weightsOf)).toEqual([first[0].name]);
});

test("the copy of a killed call is removed once it is old", async () => {
  const { run, at } = await started();
  const staging = { name: ".staging" };
  for (const name of ["old", "new"]) fs.mkdirSync(at(staging, name, "part"), { recursive: true });
  fs.utimesSync(at(staging, "old"), 1, 1);
  await run.peek(0);
  expect(fs.readdirSync(at(staging))).toEqual(["new"]);
});

test("links within a checkpoint are kept, and other links and special files are left out", async () => {
  const { run, first, at } = await started();
  const outside = temporaryFolder({ other: "not a checkpoint" });
  fs.mkdirSync(at(first[0], "sub"));
  const kept = { latest: "weights", "sub/up": "../weights", "sub/mounted": "/ckpt/weights", self: "." };
  const dropped = {
    a: outside,
    b: "../..",
    c: "self/..",
    d: "/ckpt/../x",
    e: "/ckpt2/x",
    "sub/f": "/ckpt/..",
  };
  for (const [path, target] of Object.entries({ ...kept, ...dropped }))
    fs.symlinkSync(target, at(first[0], path));
  execFileSync("mkfifo", [at(first[0], "pipe")]);
  end(first, [1]);
  const [child] = await run.ask(1);
  expect(fs.readdirSync(at(child)).sort()).toEqual(["latest", "self", "sub", "weights"]);
  expect(fs.readdirSync(at(child, "sub")).sort()).toEqual(["mounted", "up"]);
  for (const path of ["latest", "sub/up", "sub/mounted"])
    expect(fs.realpathSync(at(child, path))).toBe(fs.realpathSync(at(child, "weights")));
  expect(run.warnings).toEqual([expect.stringContaining("lacks 7 special files or links")]);
});

test("a link in the place of a parent's, a trial's or the experiment's folder is not followed", async () => {
  const { volume, run, first, at } = await started();
  const outside = temporaryFolder({ other: "not a checkpoint" });
  const replaceByLink = (path) => {
    fs.rmSync(path, { recursive: true });
    fs.symlinkSync(outside, path);
  };
  end(first, [1]);
  replaceByLink(at(first[0]));
  const [child] = await run.peek(1);
  expect(fs.readdirSync(at(child))).toEqual([]);
  expect(run.warnings).toEqual([expect.stringContaining("starts from scratch")]);
  for (const path of [at(child), at({ name: ".staging" }), join(volume, "test")]) {
    replaceByLink(path);
    expect((await run.send(beta.GetSuggestions, run.request(1))).message).toContain(`${path} is a link`);
  }
  expect(fs.readdirSync(outside)).toEqual(["other"]);
});

test.each(["", "..", "../other", "a/b", "/a", "A", "a\n"])("refuses the experiment name %j", async (name) => {
  const folder = temporaryFolder();
  fs.mkdirSync(join(folder, "volume"));
  const run = new PopulationRun({ name, volume: join(folder, "volume") });
  for (const method of [beta.ValidateAlgorithmSettings, beta.GetSuggestions]) {
    expect(await run.send(method, run.request(1))).toEqual({
      code: "INVALID_ARGUMENT",
      message: expect.stringMatching(/^experiment.name: must be/),
    });
  }
  expect(fs.readdirSync(folder, { recursive: true })).toEqual(["volume"]);
});

test("refuses v1alpha3, whose replies have no names", async () => {
  const run = new PopulationRun();
  const request = run.request(1);
  const { algorithm } = request.experiment.spec;
  algorithm.algorithmSetting = algorithm.algorithmSettings;
  expect((await run.send(alpha.GetSuggestions, request)).message).toContain("must be v1beta1");
});

test("with no volume it still answers, creates nothing, and warns on every call", async () => {
  const volume = join(temporaryFolder(), "absent");
  const { send, logs } = await testService("pbt", { env: { DOWSER_VOLUME: volume } });
  const run = new PopulationRun({ send });
  await send(beta.ValidateAlgorithmSettings, { experiment: wireExperiment(run.experiment) });
  end(await run.ask(5), [1]);
  await run.ask(1);
  const warned = () =>
    logs().filter(({ level, msg }) => level === "warn" && msg.includes("resumePolicy: FromVolume"));
  await expect.poll(warned).toHaveLength(3);
  expect(fs.existsSync(volume)).toBe(false);
});
