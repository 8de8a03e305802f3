import { describe, expect, test } from "vitest";
import { limits } from "../../algorithms/limits.js";
import { algorithms } from "../../algorithms/registry.js";
import { doubleSpec, listSpec } from "../../algorithms/space/specs.js";
import { anonymousMemory } from "../../bench/speed/process-usage.js";
import { Workload } from "../../bench/speed/workload.js";
import { Study } from "../../services/client/study.js";
import { planMemory } from "../../services/runtime/memory.js";
import { defaultMemoryMib } from "../../services/runtime/resources.js";
import { double, suggestionRequest } from "../support/katib.js";
import { testService } from "../support/service.js";
import { beta } from "../support/wire.js";

const [OK, INVALID, EXHAUSTED] = ["OK", "INVALID_ARGUMENT", "RESOURCE_EXHAUSTED"];
const named = (name) => algorithms.find((algorithm) => algorithm.name === name);
const history = (name, parameters, trials) => new Workload(named(name), { parameters, trials }).request();
const doubles = (count) => Array.from({ length: count }, (_, i) => doubleSpec(`p${i}`, 0, 1));
const entries = (count) => [
  listSpec(
    "l",
    Array.from({ length: count }, (_, i) => i),
  ),
];

function request(parameters, count) {
  const objective = { direction: "minimize", metric: "loss" };
  const spec = {
    name: "limits",
    algorithm: "auto",
    parameters,
    objective,
    settings: [],
    maxTrials: 0,
    parallelTrials: 1,
  };
  return new Study(spec).request(count);
}

function seeds(count) {
  const message = suggestionRequest({ algorithm: "auto", parameters: [double("x", 0, 1)] }, [], 1);
  message.experiment.spec.algorithm.algorithmSettings = Array(count).fill({
    name: "random_state",
    value: "1",
  });
  return message;
}
const emptyTrials = (count) =>
  Buffer.concat([request(doubles(2), 1), Buffer.alloc(2 * count, Uint8Array.of(18, 0))]);

async function capped(name, mib) {
  const service = await testService(name, { flags: ["--memory-mib", String(mib), "--workers", "1"] });
  const codeOf = async (message, channel = {}) =>
    (await service.send(beta.GetSuggestions, message, { channel })).code;
  const expectUnharmed = async () => {
    expect(await codeOf(history(name, 3, 20))).toBe(OK);
    if (process.platform === "linux") expect(anonymousMemory(service.child.pid).peak).toBeLessThan(mib);
  };
  return { codeOf, expectUnharmed, mostBytes: service.listening.maxRequestBytes };
}

// Katib's default limit, and that of `dowser katib-config`.
describe.each([100, 512])("within %i MiB", (mib) => {
  test("a request at each limit is answered, or refused for lack of memory, and one past it is refused", async () => {
    const { codeOf, expectUnharmed } = await capped("auto", mib);
    const cases = {
      parameters: (more) => request(doubles(limits.parameters + more), 1),
      suggestions: (more) => request(doubles(2), limits.suggestions + more),
      replyValues: (more) => request(doubles(1000), limits.replyValues / 1000 + more),
      listEntries: (more) => request(entries(limits.listEntries + more), 1),
      settings: (more) => seeds(limits.settings + more),
      trials: (more) => emptyTrials(limits.trials + more),
    };
    expect(Object.keys(cases).sort()).toEqual(Object.keys(limits).sort());
    for (const [limit, make] of Object.entries(cases)) {
      expect(await codeOf(make(0)), limit).toBeOneOf(mib === 512 ? [OK] : [OK, EXHAUSTED]);
      expect(await codeOf(make(1)), limit).toBe(INVALID);
    }
    const { replyValues } = planMemory({ memoryMib: mib, workers: 1 });
    expect(await codeOf(request(doubles(1000), Math.min(replyValues / 1000, 1000)))).toBe(OK);
    await expectUnharmed();
  });

  test.each(mib === 100 ? ["auto", "bohb"] : ["auto"])(
    "%s serves the largest request again and again, and refuses a larger one",
    async (name) => {
      const { codeOf, expectUnharmed, mostBytes } = await capped(name, mib);
      const trials = Math.floor((0.97 * mostBytes * 500) / history(name, 30, 500).length);
      const largest = history(name, 30, trials);
      for (let call = 0; call < 3; call++) expect(await codeOf(largest)).toBe(OK);
      expect(await codeOf(Buffer.alloc(mostBytes + 1))).toBe(EXHAUSTED);

      for (const channel of [{}, { "grpc.default_compression_algorithm": 2 }]) {
        const crowd = await Promise.all(
          Array.from({ length: mib === 100 ? 8 : 3 }, () => codeOf(largest, channel)),
        );
        expect(new Set([...crowd, EXHAUSTED])).toEqual(new Set([OK, EXHAUSTED]));
      }
      await expectUnharmed();
    },
  );
});

test("the plan follows the container's limit", () => {
  expect([0, 2 ** 64, 100 * 2 ** 20, 2 ** 20].map((limit) => defaultMemoryMib(limit))).toEqual([
    4096, 4096, 100, 90,
  ]);
  expect([100, 512].map((memoryMib) => planMemory({ memoryMib, workers: 4 }).workers)).toEqual([1, 4]);
});
