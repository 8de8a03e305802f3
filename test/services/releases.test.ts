import { expect, test } from "vitest";
import { tpe } from "../../algorithms/tpe/index.js";
import { distinctCount } from "../support/checks.js";
import {
  double,
  int,
  pointsOf,
  suggestionRequest,
  unpair,
  wireExperiment,
  wireTrial,
} from "../support/katib.js";
import { testService } from "../support/service.js";
import { alpha, beta, inProcess } from "../support/wire.js";

const plan = {
  algorithm: "tpe",
  parameters: [double("x", 0, 1), int("n", 1, 9)],
  settings: { random_state: 4 },
};
const history = (condition) =>
  Array.from({ length: 20 }, (_, i) => wireTrial({ x: i / 20, n: 1 + (i % 9) }, condition, (i - 7) ** 2));
const ask = (request) => inProcess(tpe)(beta.GetSuggestions, request);
const points = (request) => pointsOf(ask(request).reply);
const experiment = wireExperiment(plan);
const trials = history("SUCCEEDED");

test.each([
  ["v0.11", { requestNumber: 2 }, 20],
  ["v0.12", { requestNumber: 2, currentRequestNumber: 27 }, 25],
  ["v0.13 and v0.14", { requestNumber: 2, currentRequestNumber: 2, totalRequestNumber: 27 }, 25],
  ["a caller that sends no total", { currentRequestNumber: 2 }, 20],
])("reads the counts of %s", (_, counts, issued) => {
  expect(points({ experiment, trials, ...counts })).toEqual(
    points(suggestionRequest(plan, trials, 2, issued)),
  );
});

test.each([5, 6])("learns from early-stopped trials, whose condition is %i", (condition) => {
  expect(points(suggestionRequest(plan, history(condition), 2))).toEqual(
    points(suggestionRequest(plan, trials, 2)),
  );
});

test("answers v1alpha3 on the same port, with the same points", async () => {
  const { send } = await testService("tpe");
  const old = (settings) => ({
    ...experiment,
    spec: {
      ...experiment.spec,
      trialTemplate: "kind: Job",
      metricsCollectorSpec: "{}",
      algorithm: { algorithmName: "tpe", algorithmSetting: settings },
    },
  });
  const oldTrials = trials.map((trial) => ({
    ...trial,
    spec: { ...trial.spec, experimentName: "test", runSpec: "kind: Job" },
  }));
  const { reply } = await send(alpha.GetSuggestions, {
    experiment: old([{ name: "random_state", value: "4" }]),
    trials: oldTrials,
    requestNumber: 2,
  });
  expect(pointsOf(reply)).toEqual(
    pointsOf((await send(beta.GetSuggestions, suggestionRequest(plan, trials, 2))).reply),
  );
  expect(reply.algorithm.algorithmSetting.map(({ name }) => name)).toEqual(["dowser_pending"]);
  expect(
    (await send(alpha.ValidateAlgorithmSettings, { experiment: old([{ name: "gamma", value: "2" }]) })).code,
  ).toBe("INVALID_ARGUMENT");
});

const small = (pending) => ({
  algorithm: "tpe",
  parameters: [int("n", 1, 4)],
  settings: { random_state: 4, dowser_pending: pending },
});

test("drops a stored point once its trial has ended, unless the space is small", () => {
  const experiment = { ...small('[[0,"4"],[1,"1"]]'), parameters: [int("n", 1, 1000)] };
  const { reply } = ask(suggestionRequest(experiment, [wireTrial({ n: 4 }, "SUCCEEDED", 1)], 1, 2));
  const stored = unpair(reply.algorithm.algorithmSettings).dowser_pending;
  expect(stored).toBe(`[[1,"1"],[2,"${pointsOf(reply)[0].n}"]]`);
});

test("reads the stored points in their released format", () => {
  const { reply } = ask(
    suggestionRequest(small('[[0,"4"],[1,"1"],[2,"3"]]'), [wireTrial({ n: 4 }, "SUCCEEDED", 1)], 1, 3),
  );
  expect(pointsOf(reply)).toEqual([{ n: "2" }]);
  expect(unpair(reply.algorithm.algorithmSettings)).toEqual({
    dowser_pending: '[[0,"4"],[1,"1"],[2,"3"],[3,"2"]]',
  });
});

test("frees the points of trials that Katib deleted", () => {
  const request = suggestionRequest(
    small('[[0,"4"],[1,"1"],[2,"3"]]'),
    [wireTrial({ n: 4 }, "RUNNING")],
    3,
    1,
  );
  expect(
    points(request)
      .map(({ n }) => n)
      .sort(),
  ).toEqual(["1", "2", "3"]);
});

test.each(["", "{}", "[[0]]", '[[0,"9"]]', '[["0","1"]]', "[".repeat(1e5)])(
  "ignores damaged stored points, case %#",
  (pending) => {
    const { reply, warnings } = ask(suggestionRequest(small(pending), [], 4, 1));
    expect(distinctCount(pointsOf(reply))).toBe(4);
    expect(warnings).toEqual([expect.stringContaining("dowser_pending")]);
  },
);

test("keeps the stored points small enough for a Kubernetes object", () => {
  const { reply } = ask(suggestionRequest(plan, [], 10_000));
  const stored = unpair(reply.algorithm.algorithmSettings).dowser_pending;
  expect(stored.length).toBeLessThanOrEqual(65_536);
  expect(JSON.parse(stored).at(-1)[0]).toBe(9999);
});
