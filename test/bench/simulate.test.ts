import { expect, test } from "vitest";
import { Random } from "../../algorithms/sampling/random.js";
import { parseSpace } from "../../algorithms/space/space.js";
import { doubleSpec } from "../../algorithms/space/specs.js";
import { pairedRatio } from "../../bench/report/statistics.js";
import { summarize } from "../../bench/report/summary.js";
import { simulate } from "../../bench/simulate.js";
import { builtInTasks } from "../../bench/tasks/built-in.js";
import * as shapes from "../../bench/tasks/shapes.js";
import { GetSuggestionsRequest } from "../../proto/generated/katib/v1beta1.js";
import { writeReply } from "../../services/wire/codecs.js";
import { pairs } from "../support/katib.js";

/** The gap is x, and 0.9 fails. A service sees the opposite order, as it might through noise. */
const line = (steps) => ({
  name: "line",
  family: "lines",
  source: "formulas",
  parameters: [doubleSpec("x", 0, 1)],
  direction: "minimize",
  steps,
  open:
    () =>
    ([x]) =>
      x === 0.9 ? { gap: Number.NaN, shown: Number.NaN } : { gap: x, shown: -x },
});

async function replay(points, { budgets = "full", steps = 1, length = points.length, parallel = 1 } = {}) {
  const requests = [];
  const regrets = await simulate(
    { algorithm: "script", settings: [], budgets },
    { task: line(steps), seed: 0, length, parallel },
    async (method, bytes) => {
      if (method !== "GetSuggestions") return new Uint8Array();
      const request = GetSuggestionsRequest.decode(bytes);
      requests.push(request);
      return writeReply(
        request.currentRequestNumber,
        (i) => pairs(points[request.trials.length + i]),
        "",
        [],
      );
    },
  );
  return { requests, gaps: regrets.map((regret) => Number((regret - 0.001).toFixed(6))) };
}

test("regret is the best true gap so far, and the median's until a trial succeeds", async () => {
  const { gaps } = await replay([0.9, 0.5, 0.7, 0.2].map((x) => ({ x })));
  expect(gaps).toEqual([1, 0.5, 0.5, 0.2]);
});

test("fills all slots at first, then each as it frees, and hides running trials' results", async () => {
  const { requests } = await replay(
    [0.1, 0.2, 0.3, 0.4, 0.5].map((x) => ({ x })),
    { parallel: 3 },
  );
  expect(requests.map((request) => request.currentRequestNumber)).toEqual([3, 1, 1]);
  expect(requests[2].trials.filter(({ status }) => status.observation.metrics.length === 0)).toHaveLength(2);
});

test.each([
  ["restarts", [0.5, 0.1]],
  ["continues", [0.3, 0.1]],
])("charges a promotion as a player that %s pays it", async (budgets, expected) => {
  const script = [
    [0.5, 2],
    [0.5, 3],
    [0.3, 1],
    [0.1, 2],
    [0.05, 4],
  ];
  const points = script.map(([x, dowser_budget]) => ({ x, dowser_budget }));
  expect((await replay(points, { budgets, steps: 4, length: 2 })).gaps).toEqual(expected);
});

test("refuses a suggestion outside the space", async () => {
  await expect(replay([{ x: 2 }])).rejects.toThrow('its "x" is "2", which is outside the space');
});

test.each(builtInTasks)("$name has its median at a gap of 1, and moves with the seed", (task) => {
  const space = parseSpace(task.parameters);
  const gapsOf = (seed) => {
    const [evaluate, random] = [task.open(seed), new Random("draws")];
    const draw = () => space.pointAt(space.parameters.map(({ quantile }) => quantile(random.uniform())));
    return Array.from({ length: 600 }, () => evaluate(draw(), task.steps, random).gap);
  };
  const gaps = gapsOf(1);
  if (task.family === "failing") expect(gaps.filter(Number.isNaN).length).toBeGreaterThan(30);
  else expect(Math.abs(gaps.filter((gap) => gap < 1).length / 600 - 0.5)).toBeLessThan(0.08);
  expect([2, 3, 4].map(gapsOf)).not.toEqual([gaps, gaps, gaps]);
});

test.each([
  ["branin", [(Math.PI + 5) / 15, 2.275 / 15]],
  ["hartmann", [0.20169, 0.150011, 0.476874, 0.275332, 0.311652, 0.6573]],
  ["styblinskiTang", [0.2096466, 0.2096466]],
  ...["ackley", "rastrigin", "levy", "rosenbrock", "ridge", "basin", "chain"].map((name) => [
    name,
    [0, 0, 0],
  ]),
])("%s is 0 at its published optimum", (name, optimum) => {
  expect({ ...shapes }[name](optimum)).toBeCloseTo(0, 6);
});

test("a ratio is paired over the seeds that both sides ran", () => {
  const result = (contender, seed, regret) => ({ contender, seed, task: line(1), regrets: [regret, regret] });
  const results = [
    result("a", 0, 0.1),
    result("a", 1, 0.4),
    result("a", 2, 9),
    result("b", 0, 0.2),
    result("b", 1, 0.8),
  ];
  const { ratio, interval } = summarize(results, ["b"])[0].standings[0].against.b;
  expect([ratio, ...interval]).toEqual([0.5, 0.5, 0.5].map((half) => expect.closeTo(half, 9)));
});

test("about 95% of the intervals hold the true ratio", () => {
  const random = new Random("coverage");
  const sample = () => Array.from({ length: 8 }, () => random.normal());
  const hits = Array.from({ length: 200 }, () => pairedRatio(sample()).interval).filter(
    ([low, high]) => low < 1 && high > 1,
  );
  expect(hits.length).toBeGreaterThan(179);
  expect(hits.length).toBeLessThan(199);
});
