import { once } from "node:events";
import { connect } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test, vi } from "vitest";
import { double, suggestionRequest, wireTrial } from "../support/katib.js";
import { testService } from "../support/service.js";
import { beta, health } from "../support/wire.js";

const NAME = "bayesianoptimization";
const parameters = Array.from({ length: 30 }, (_, i) => double(`p${i}`, 0, 1));
const experiment = { algorithm: NAME, parameters, settings: { random_state: 1 } };
const trials = Array.from({ length: 20_000 }, (_, t) =>
  wireTrial(
    Object.fromEntries(parameters.map(({ name }, i) => [name, Math.abs(Math.sin(t * (i + 1))).toFixed(4)])),
    "SUCCEEDED",
    Math.cos(t),
  ),
);
const encode = beta.GetSuggestions.requestSerialize;
const longCall = encode(suggestionRequest(experiment, trials, 2000));
const shortCall = encode(suggestionRequest(experiment, trials.slice(0, 20), 1));
const probe = (service, name = "manager.v1beta1.Suggestion") => service.send(health.Check, { service: name });
const logged = (service, fields) =>
  vi.waitFor(() => expect(service.logs()).toContainEqual(expect.objectContaining(fields)), 30_000);

/** A service with one worker and no queue, and a long call that occupies it. */
async function busyService(options = {}) {
  const service = await testService(NAME, {
    ...options,
    flags: ["--workers", "1", "--queue-length", "0", "--metrics-port", "0"],
  });
  const metrics = async () =>
    (await fetch(`http://127.0.0.1:${service.listening.metricsPort}/metrics`)).text();
  const long = service.send(beta.GetSuggestions, longCall, { signal: options.signal });
  await vi.waitFor(async () => expect(await metrics()).toContain("dowser_busy_workers 1"), {
    timeout: 30_000,
    interval: 10,
  });
  return { service, long, metrics };
}

test("answers health under Katib's names, and under no other", async () => {
  const service = await testService("random");
  for (const name of [
    "",
    "manager.v1beta1.Suggestion",
    "manager.v1alpha3.Suggestion",
    "api.v1.beta1.Suggestion",
  ]) {
    expect((await probe(service, name)).reply).toEqual({ status: "SERVING" });
  }
  expect((await probe(service, "other")).code).toBe("NOT_FOUND");
});

test("answers health, and refuses past a full queue, while a call with 20,000 trials is being served", async () => {
  const { service, long } = await busyService();
  const order = [];
  const ended = long.then(({ code }) => order.push(`long ${code}`));
  for (let i = 0; i < 10; i++) order.push((await probe(service)).reply.status);
  order.push((await service.send(beta.GetSuggestions, shortCall)).code);
  await ended;
  expect(order).toEqual([...new Array(10).fill("SERVING"), "RESOURCE_EXHAUSTED", "long OK"]);
});

test("replaces a killed worker, busy or idle, and then gives the same reply", async () => {
  const { service, long, metrics } = await busyService({
    env: { NODE_OPTIONS: "--require ./test/support/kill-workers.cjs" },
  });
  service.child.kill("SIGUSR2");
  expect((await long).code).toBe("UNAVAILABLE");
  const first = await service.send(beta.GetSuggestions, shortCall);
  expect(first.code).toBe("OK");
  service.child.kill("SIGUSR2");
  await vi.waitFor(async () => expect(await metrics()).toContain("dowser_workers_lost_total 2"), 30_000);
  expect(await service.send(beta.GetSuggestions, shortCall)).toEqual(first);
  expect(await metrics()).toContain(
    'dowser_call_duration_seconds_count{method="GetSuggestions",code="OK"} 2',
  );
});

test("frees the worker of a cancelled call", async () => {
  const canceller = new AbortController();
  const { service, long } = await busyService({ signal: canceller.signal });
  canceller.abort();
  expect((await long).code).toBe("CANCELLED");
  await logged(service, { msg: "worker ended", reason: "its call was cancelled" });
  expect((await service.send(beta.GetSuggestions, shortCall)).code).toBe("OK");
});

test("goes on after an overdue call, undecodable bytes and a request that is too large", async () => {
  const service = await testService(NAME, { env: { DOWSER_MAX_REQUEST_MIB: "1", DOWSER_WORKERS: "1" } });
  const slow = suggestionRequest(experiment, trials.slice(0, 500), 10_000);
  expect((await service.send(beta.GetSuggestions, slow, { deadlineMs: 300 })).code).toBe("DEADLINE_EXCEEDED");
  for (const bytes of [[0xff, 0xff, 0xff], [0x0a, 0x7f, 1], [0], []]) {
    expect((await service.send(beta.GetSuggestions, Uint8Array.from(bytes))).code).toBe("INVALID_ARGUMENT");
  }
  expect((await service.send(beta.GetSuggestions, longCall)).code).toBe("RESOURCE_EXHAUSTED");
  expect((await service.send(beta.GetSuggestions, shortCall)).code).toBe("OK");
});

test("finishes the call under way on SIGTERM, then exits with 0", async () => {
  const { service, long } = await busyService();
  service.child.kill("SIGTERM");
  await logged(service, { msg: "stopping", signal: "SIGTERM" });
  await sleep(50);
  expect((await probe(service)).code).toBe("UNAVAILABLE");
  expect((await long).code).toBe("OK");
  expect(await service.exited).toEqual([0, null]);
});

test("exits on SIGTERM although a silent connection stays open", { timeout: 15_000 }, async () => {
  const service = await testService("random");
  const socket = connect(service.listening.port, "127.0.0.1").on("error", () => {});
  await once(socket, "data");
  service.child.kill("SIGTERM");
  expect(await service.exited).toEqual([0, null]);
  socket.destroy();
});

test("keeps experiments of one name apart when they are served at once", async () => {
  const service = await testService("tpe", { flags: ["--workers", "2", "--alias", "Mine"] });
  const requests = Array.from({ length: 24 }, (_, i) =>
    suggestionRequest(
      { ...experiment, algorithm: "mine", objective: { type: i % 2 ? "minimize" : "maximize" } },
      trials.slice(0, 30 + (i >> 1)),
      1,
    ),
  );
  const together = await Promise.all(requests.map((request) => service.send(beta.GetSuggestions, request)));
  expect(new Set(together.map(({ reply }) => JSON.stringify(reply.parameterAssignments))).size).toBe(24);
  for (const [i, request] of requests.entries())
    expect(await service.send(beta.GetSuggestions, request)).toEqual(together[i]);
});

test("logs a skipped trial as JSON, with its experiment", async () => {
  const service = await testService("random");
  await service.send(
    beta.GetSuggestions,
    suggestionRequest(
      { ...experiment, name: 'a"\nb', algorithm: "random" },
      [wireTrial({ q: 1 }, "FAILED")],
      1,
    ),
  );
  await logged(service, { level: "warn", experiment: 'a"\nb', msg: expect.stringContaining('assigns "q"') });
});
