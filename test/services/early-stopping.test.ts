import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { Client, credentials, status } from "@grpc/grpc-js";
import { loadSync } from "@grpc/proto-loader";
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { parse } from "yaml";
import { EarlyMean } from "../../algorithms/medianstop/index.js";
import { LogReader } from "../../services/early-stopping/log-reader.js";
import { readRulesRequest } from "../../services/early-stopping/requests.js";
import { RuleMaker } from "../../services/early-stopping/rules.js";
import {
  dbManager,
  deadPort,
  endedTrial,
  medianstopService,
  rulesRequest,
  standInDatabase,
  stopping,
} from "../support/early-stopping.js";
import { testService } from "../support/service.js";
import { temporaryFolder } from "../support/temporary.js";
import { beta, health } from "../support/wire.js";

const CLI = "dist/cli/dowser.js";
const RULES = stopping.GetEarlyStoppingRules;
const lossLogs = (curves) => Object.fromEntries(curves.map((loss, i) => [`t${i}`, { loss }]));
const trialsOf = (logs) => Object.keys(logs).map((name) => endedTrial(name));
const numbered = (count) => lossLogs(Array.from({ length: count }, (_, i) => [i]));

/** The threshold, from the service's own code without a process in between. */
async function thresholdOf(request, maker = new RuleMaker(2 ** 20)) {
  const read = readRulesRequest(RULES.requestSerialize(request), ["medianstop"]);
  return (await maker.rulesFor(read, new AbortController().signal)).rules[0]?.value;
}

test("the rule is the median of succeeded trials' early means, and points away from the goal", async () => {
  const logs = {
    a: { accuracy: [50, 50], loss: [1, 3, 0] },
    b: { accuracy: [60, 80], loss: [4, 6, 0] },
    diverged: { accuracy: [1, 1], loss: [900, 1100, 0] },
  };
  const others = ["RUNNING", "FAILED", "KILLED", "EARLYSTOPPED", "METRICSUNAVAILABLE"];
  const trials = [...trialsOf(logs), ...others.map((condition) => endedTrial("other", condition))];
  const database = await standInDatabase(logs);
  const { send } = await medianstopService();
  const rules = async (options) =>
    (await send(RULES, rulesRequest(database, trials, { settings: { start_step: 2 }, ...options }))).reply
      .earlyStoppingRules;

  expect(await rules()).toEqual([{ name: "loss", value: "5", comparison: "GREATER", startStep: 2 }]);
  expect(await rules({ type: "MAXIMIZE", metric: "accuracy" })).toEqual([
    { name: "accuracy", value: "50", comparison: "LESS", startStep: 2 },
  ]);
  expect(await rules({ settings: { min_trials_required: 4 } })).toEqual([]);
  expect(database.reads).not.toContain("other");
});

test.each([
  ["an even count gives the middle of two", [[1], [2], [10], [100]], "6"],
  ["values are ordered as numbers", [[9], [10], [-1]], "9"],
  ["four steps count by default", [[1, 2, 3, 6, 1000], [0], [9]], "3"],
  ["text takes up a step", [["NaN", 2, "", 4, 1000], [0], [9]], "3"],
  ["a trial with no number does not count", [["unavailable"], [], [1], [2]], undefined],
  ["huge values do not overflow", new Array(4).fill([1.5e308, 1.5e308]), "1.5e+308"],
  ["equal values give that value", new Array(3).fill([0.1, 0.1, 0.1]), "0.1"],
])("%s", async (_case, curves, expected) => {
  const logs = lossLogs(curves);
  expect(await thresholdOf(rulesRequest(await standInDatabase(logs), trialsOf(logs)))).toBe(expected);
});

test("a log gives the same rows however it is cut into chunks", () => {
  const values = fc.array(fc.string({ maxLength: 200, size: "max" }), { maxLength: 8 });
  const property = fc.property(
    values,
    fc.integer({ min: 1, max: 9 }),
    fc.integer({ min: 1, max: 40 }),
    (rows, wanted, size) => {
      const metricLogs = rows.map((value) => (value === "" ? {} : { metric: { value } }));
      const message = dbManager.GetObservationLog.responseSerialize({ observationLog: { metricLogs } });
      const frame = Buffer.concat([Buffer.alloc(5), message]);
      frame.writeUInt32BE(message.length, 1);
      const taken = [];
      const reader = new LogReader((value) => taken.push(value) < wanted);
      for (let at = 0; at < frame.length; at += size) reader.write(frame.subarray(at, at + size));
      expect({ taken, isDone: reader.isDone }).toEqual({ taken: rows.slice(0, wanted), isDone: true });
    },
  );
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test("the running mean equals the plain one", () => {
  const values = Array.from({ length: 1000 }, (_, i) => Math.sin(i) + 3);
  const mean = new EarlyMean(values.length);
  for (const value of values) mean.add(`${value}`);
  expect(mean.value).toBeCloseTo(values.reduce((sum, value) => sum + value) / values.length, 12);
});

test("a log may be far longer than the largest request", async () => {
  const logs = lossLogs([Array.from({ length: 100_000 }, (_, i) => i + 1)]);
  const { send } = await medianstopService({ flags: ["--max-request-mib", "1"] });
  const settings = { min_trials_required: 1, start_step: 3 };
  const { reply } = await send(
    RULES,
    rulesRequest(await standInDatabase(logs), trialsOf(logs), { settings }),
  );
  expect(reply.earlyStoppingRules[0].value).toBe("2");
});

test("all calls together read 8 logs at a time, and each log once", async () => {
  const logs = numbered(41);
  const database = await standInDatabase(logs, () => sleep(30));
  const maker = new RuleMaker(2 ** 20);
  const orders = [trialsOf(logs), trialsOf(logs).reverse(), trialsOf(logs)];
  const values = await Promise.all(
    orders.map((trials) => thresholdOf(rulesRequest(database, trials), maker)),
  );
  expect(values).toEqual(["20", "20", "20"]);
  expect(database.mostAtOnce).toBe(8);
  expect(database.reads).toHaveLength(41);
});

test("a cache that is too small stays within its bound, still saves reads, and changes no rule", async () => {
  const logs = numbered(41);
  const database = await standInDatabase(logs);
  const tenEntries = new RuleMaker(1600);
  for (const reads of [41, 31, 31]) {
    expect(await thresholdOf(rulesRequest(database, trialsOf(logs)), tenEntries)).toBe("20");
    expect(database.reads.splice(0)).toHaveLength(reads);
  }
});

test("the cache tells apart steps, databases and trials of one name, and keeps no gap", async () => {
  const logs = { a: { loss: [] } };
  const database = await standInDatabase(logs);
  const maker = new RuleMaker(2 ** 20);
  const ask = (start_step, completionTime, from = database) => {
    const settings = { min_trials_required: 1, start_step };
    return thresholdOf(
      rulesRequest(from, [endedTrial("a", "SUCCEEDED", completionTime)], { settings }),
      maker,
    );
  };
  expect(await ask(1)).toBeUndefined();
  logs.a.loss = [1, 3];
  expect([await ask(1), await ask(2), await ask(1, "")]).toEqual(["1", "2", "1"]);
  expect(await ask(1, undefined, await standInDatabase({ a: { loss: [5] } }))).toBe("5");
  logs.a.loss = [7];
  expect([await ask(1, "2026-02-02T00:00:00Z"), await ask(1, "")]).toEqual(["7", "7"]);
});

test("a failed read fails the call and names its cause, and the next call recovers", async () => {
  const logs = numbered(21);
  let broken = "t17";
  const database = await standInDatabase(logs, (name) => {
    if (name === broken) throw { code: status.UNKNOWN, details: "table is 100% locked" };
  });
  const { send } = await medianstopService();
  expect(await send(RULES, rulesRequest(database, trialsOf(logs)))).toEqual({
    code: "UNAVAILABLE",
    message: `Cannot read the log of trial "t17" from the DB manager at ${database.address}: UNKNOWN: table is 100% locked`,
  });
  const address = `127.0.0.1:${await deadPort()}`;
  expect(await send(RULES, rulesRequest({ address }, trialsOf(logs)))).toEqual({
    code: "UNAVAILABLE",
    message: expect.stringContaining(address),
  });
  broken = "";
  expect((await send(RULES, rulesRequest(database, trialsOf(logs)))).reply.earlyStoppingRules[0].value).toBe(
    "10",
  );
});

test("a silent DB manager fills only the queue of rules, until the caller leaves", async () => {
  const logs = numbered(3);
  const silent = await standInDatabase(logs, () => new Promise(() => {}));
  const request = rulesRequest(await standInDatabase(logs), trialsOf(logs));
  const service = await medianstopService({ flags: ["--queue-length", "0"] });
  const caller = new AbortController();
  const stuck = service.send(RULES, rulesRequest(silent, trialsOf(logs)), { signal: caller.signal });
  await vi.waitUntil(() => silent.reads.length === 3, 10_000);
  expect((await service.send(RULES, request)).code).toBe("RESOURCE_EXHAUSTED");
  expect((await service.send(stopping.ValidateEarlyStoppingSettings, request.experiment.spec)).code).toBe(
    "OK",
  );
  caller.abort();
  await stuck;
  await vi.waitUntil(() => service.logs().some(({ code }) => code === "CANCELLED"), 10_000);
  expect((await service.send(RULES, request)).code).toBe("OK");
});

test("SIGTERM lets a call finish", async () => {
  const logs = numbered(3);
  const database = await standInDatabase(logs, () => sleep(300));
  const { send, child, exited } = await medianstopService();
  const pending = send(RULES, rulesRequest(database, trialsOf(logs)));
  await vi.waitUntil(() => database.reads.length > 0, 10_000);
  child.kill("SIGTERM");
  expect((await pending).code).toBe("OK");
  expect(await exited).toEqual([0, null]);
});

test("bad requests name their field", async () => {
  const database = await standInDatabase({});
  const { send } = await medianstopService();
  const request = (options, trials = []) => rulesRequest(database, trials, options);
  for (const [bad, message] of [
    [{}, "experiment.spec: is required"],
    [{ experiment: { spec: {} } }, "earlyStopping: is required"],
    [Uint8Array.of(10, 200), "request: is not a v1beta1 GetEarlyStoppingRulesRequest"],
    [request({ settings: { start_stp: 2 } }), 'did you mean "start_step"?'],
    [
      request({ settings: { start_step: "5.0" } }),
      "earlyStopping.algorithmSettings.start_step: must be an integer",
    ],
    [request({ settings: { start_step: 2 ** 31 } }), 'below 2147483648, got "2147483648"'],
    [request({ type: "UNKNOWN" }), "objective.type"],
    [request({ metric: " " }), "objective.objectiveMetricName"],
    [request({}, [endedTrial("a"), endedTrial("")]), "trials[1].name"],
    ...["", "127.0.0.1", "127.0.0.1:70000", `${database.address}/path`, `user@${database.address}`].map(
      (address) => [rulesRequest({ address }, []), "dbManagerAddress: must have the form host:port"],
    ),
  ]) {
    expect(await send(RULES, bad)).toEqual({
      code: "INVALID_ARGUMENT",
      message: expect.stringContaining(message),
    });
  }
  expect(database.reads).toEqual([]);
});

async function listedServices({ address }) {
  const definitions = loadSync("grpc/reflection.proto", { includeDirs: ["proto"] });
  const method = definitions["grpc.reflection.v1.ServerReflection"].ServerReflectionInfo;
  const client = new Client(address, credentials.createInsecure());
  const stream = client.makeBidiStreamRequest(
    method.path,
    method.requestSerialize,
    method.responseDeserialize,
  );
  stream.end({ listServices: "*" });
  const [[reply]] = await Promise.all([once(stream, "data"), once(stream, "end")]);
  client.close();
  return reply.listServicesResponse.service
    .map(({ name }) => name)
    .filter((name) => name.startsWith("api."))
    .sort();
}

test("reflection and health know only the services that a process has", async () => {
  const command = [process.execPath, CLI, "serve", "medianstop"];
  const [stopper, suggester] = await Promise.all([medianstopService({ command }), testService("random")]);
  expect(await listedServices(stopper)).toEqual(["api.v1.beta1.EarlyStopping"]);
  expect(await listedServices(suggester)).toEqual(["api.v1.alpha3.Suggestion", "api.v1.beta1.Suggestion"]);
  for (const [service, codes] of [
    ["api.v1.beta1.EarlyStopping", ["OK", "NOT_FOUND"]],
    ["manager.v1beta1.Suggestion", ["NOT_FOUND", "OK"]],
  ]) {
    const replies = await Promise.all(
      [stopper, suggester].map(({ send }) => send(health.Check, { service })),
    );
    expect(replies.map(({ code }) => code)).toEqual(codes);
  }
  expect((await stopper.send(beta.GetSuggestions, {})).code).toBe("UNIMPLEMENTED");
});

test("dowser katib-config lists it among the early stoppings, with only the keys that Katib has there", () => {
  const run = (...args) =>
    spawnSync(process.execPath, [CLI, "katib-config", "--tag", "1", ...args], { encoding: "utf8" });
  const own = { image: "dowser-medianstop:1", resources: { limits: { memory: "512Mi" } } };
  expect(parse(run().stdout).runtime.earlyStoppings).toEqual([{ algorithmName: "medianstop", ...own }]);

  const stock = { algorithmName: "medianstop", image: "stock", imagePullPolicy: "Always" };
  const folder = temporaryFolder({
    old: JSON.stringify({ kind: "KatibConfig", runtime: { earlyStoppings: [stock] } }),
  });
  expect(parse(run("medianstop", "--merge", `${folder}/old`).stdout).runtime).toEqual({
    earlyStoppings: [{ ...stock, ...own }],
  });

  expect(JSON.parse(run("--format", "json").stdout)).not.toHaveProperty("medianstop");
  expect(JSON.parse(run("--format", "json", "medianstop").stdout)).toEqual({ medianstop: own });
  expect(run("--format", "json", "medianstop", "tpe")).toMatchObject({ status: 2, stdout: "" });
});
