import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { frontOf, logVolumeGain } from "../../algorithms/gaussian-process/hypervolume.js";
import { spreadAlongFront } from "../../algorithms/goals/spread.js";
import { TrialState, TrialTable } from "../../algorithms/history/table.js";
import { algorithms } from "../../algorithms/registry.js";
import { Random } from "../../algorithms/sampling/random.js";
import { inProcessTransport } from "../../bench/in-process.js";
import { geometricMean } from "../../bench/report/statistics.js";
import { playTradeoff } from "../../bench/tradeoffs/play.js";
import { hypervolume } from "../../bench/tradeoffs/score.js";
import { tradeoffTasks } from "../../bench/tradeoffs/tasks.js";
import { distinctCount, expectInSpace } from "../support/checks.js";
import { anyParameters } from "../support/experiments.js";
import { double, int, pairs, pointsOf, suggestionRequest, wireTrial } from "../support/katib.js";
import { beta, inProcess } from "../support/wire.js";

const named = (name) => algorithms.find((algorithm) => algorithm.name === name);
const square = [double("x", 0, 1), double("y", 0, 1)];

function trialOf(point, metrics, condition = "SUCCEEDED") {
  return { ...wireTrial(point, condition), status: { condition, observation: { metrics: pairs(metrics) } } };
}

function ask(
  algorithm,
  settings,
  trials,
  { parameters = square, count = 3, send = inProcess(named(algorithm)), type = "minimize" } = {},
) {
  const experiment = {
    algorithm,
    parameters,
    objective: { type },
    settings: { random_state: 1, ...settings },
  };
  const request = suggestionRequest(experiment, trials, count);
  Object.assign(request.experiment.spec.objective, { additionalMetricNames: ["latency", "memory", "top 5"] });
  return send(beta.GetSuggestions, request);
}

/** Trials on a 6 by 6 grid over the square. */
const gridTrials = (metricsAt) =>
  Array.from({ length: 36 }, (_, i) => {
    const point = { x: ((i % 6) + 0.5) / 6, y: (Math.floor(i / 6) + 0.5) / 6 };
    return trialOf(point, metricsAt(point));
  });

describe.each(["tpe", "multivariate-tpe", "bayesianoptimization", "auto"])("%s with goals", (name) => {
  test.each(["network-6", "cap-4", "island-6"])(
    "does far better on %s than when it is not told them",
    async (taskName) => {
      const task = tradeoffTasks.find((known) => known.name === taskName);
      const shortfall = async (toldGoals) => {
        const player = { algorithm: name, toldGoals, transport: inProcessTransport(named(name)) };
        const runs = [];
        for (const seed of name.includes("tpe") ? [1, 2, 3, 4, 5, 6] : [1, 2])
          runs.push(
            await playTradeoff(player, { task, seed, trials: name.includes("tpe") ? 80 : 36, parallel: 3 }),
          );
        return geometricMean(runs);
      };
      expect(await shortfall(true)).toBeLessThan(0.75 * (await shortfall(false)));
    },
  );

  test("gives new points of the space, the same with no cache and in any order, whatever the metrics", () => {
    const value = fc.oneof(
      { weight: 8, arbitrary: fc.integer({ min: -2, max: 3 }) },
      fc.constantFrom(1.7e308, -1.7e308, 5e-324, "-0", "unavailable"),
    );
    const results = fc.array(fc.record({ loss: value, latency: value, memory: value, "top 5": value }), {
      minLength: 8,
      maxLength: 80,
    });
    const settings = fc.constantFrom(
      { constraints: "latency < 1" },
      { constraints: "latency >= -1e308, latency <= 0, loss > 9" },
      { objectives: "maximize latency" },
      { objectives: "minimize latency, maximize memory, maximize top 5", constraints: "memory >= 0" },
    );
    const property = fc.property(anyParameters, results, settings, (drawn, results, settings) => {
      const parameters = [...drawn, int("n", 1, 1000)];
      const points = pointsOf(ask(name, settings, [], { parameters, count: 12 }).reply);
      // Points repeat, and then only their metrics tell the trials apart.
      const trials = results.map((metrics, i) =>
        trialOf(points[i % 12], metrics, i % 9 === 8 ? "RUNNING" : "SUCCEEDED"),
      );
      const send = inProcess(named(name));
      ask(name, settings, trials.slice(0, -1), { parameters, send });
      const { code, message, reply } = ask(name, settings, trials, { parameters, send });
      expect({ code, message }).toEqual({ code: "OK" });
      expect(ask(name, settings, trials.toReversed(), { parameters }).reply).toEqual(reply);
      for (const point of pointsOf(reply)) expectInSpace(parameters, point);
      expect(distinctCount([...points.slice(0, 8), ...pointsOf(reply)])).toBe(11);
    });
    fc.assert(property, { seed: 3, numRuns: 16 });
  });

  test("treats maximising, and a lower bound, as the same for the negative", () => {
    const run = (sign, settings, type) =>
      pointsOf(
        ask(
          name,
          settings,
          gridTrials(({ x, y }) => ({ loss: sign * x, latency: sign * (y - x), memory: sign * y })),
          { type },
        ).reply,
      );
    expect(
      run(-1, { objectives: "Maximize latency", constraints: "memory>-0.6\nloss >= -0.8" }, "maximize"),
    ).toEqual(
      run(1, { objectives: "minimize latency", constraints: "memory < 0.6, loss <= 0.8" }, "minimize"),
    );
  });

  test("counts a trial that lacks a metric as failed", () => {
    const trials = gridTrials(({ x, y }) => ({ loss: x + y, latency: 1 - x }));
    const replyWith = (metrics, condition) =>
      pointsOf(
        ask(name, { constraints: "latency <= 0.5" }, [
          ...trials,
          trialOf({ x: 0.55, y: 0.1 }, metrics, condition),
        ]).reply,
      );
    const failed = replyWith({}, "FAILED");
    expect(replyWith({ loss: -1 }, "SUCCEEDED")).toEqual(failed);
    expect(replyWith({ loss: -1, latency: "unavailable" }, "SUCCEEDED")).toEqual(failed);
    expect(replyWith({ loss: -1, latency: 0.45 }, "SUCCEEDED")).not.toEqual(failed);
  });

  test.each(["memory <= 0", "memory < 1"])("keeps mostly to the side of a flag where %s", (constraints) => {
    const trials = gridTrials(({ x, y }) => ({ loss: x + (y - 0.5) ** 2, memory: x < 0.5 ? 1 : 0 }));
    const points = [1, 2, 3, 4, 5, 6].flatMap((random_state) =>
      pointsOf(ask(name, { constraints, random_state }, trials, { count: 1 }).reply),
    );
    expect(points.filter(({ x }) => x > 0.42 && x < 0.8).length).toBeGreaterThanOrEqual(4);
  });

  test.each([
    ["constraints", "latncy <= 20", /additionalMetricNames, got "latncy"; did you mean "latency"/],
    ["constraints", "latency = 20", /then a number, got "latency = 20"/],
    ["constraints", "latency <= 20ms", /then a number/],
    ["constraints", "1 < latency < 2", /then a number/],
    ["constraints", "latency < 1e999", /then a number/],
    ["constraints", "latency < 2, latency >= 2", /must leave some value/],
    ["constraints", "latency < 2,".repeat(7), /from 1 to 6 entries, got 7/],
    ["constraints", ",", /from 1 to 6 entries, got 0/],
    ["constraints", "", /must be up to 6 bounds/],
    ["constraints", "x".repeat(2001), /2000 characters, got 2001/],
    ["objectives", "latency", /"minimize METRIC"/],
    ["objectives", "minimize size", /additionalMetricNames, got "size"/],
    ["objectives", "maximize loss", /an objective already/],
    ["objectives", "minimize latency, maximize latency", /an objective already/],
    ["objectives", "minimize latency,".repeat(4), /from 1 to 3 entries, got 4/],
  ])("refuses bad %s (case %#)", (setting, value, pattern) => {
    const { code, message } = ask(name, { [setting]: value }, []);
    expect(code).toBe("INVALID_ARGUMENT");
    expect(message).toContain(`algorithmSettings.${setting}: `);
    expect(message).toMatch(pattern);
  });
});

test("a large call for four objectives gets new points", () => {
  const trials = gridTrials(({ x, y }) => ({ loss: x, latency: y, memory: -x - y, "top 5": x * y }));
  const objectives = "minimize latency, minimize memory, maximize top 5";
  expect(distinctCount(pointsOf(ask("auto", { objectives }, trials, { count: 400 }).reply))).toBe(400);
});

test("auto refuses goals together with a budget", () => {
  const { message } = ask("auto", { resource_name: "epochs", objectives: "minimize latency" }, [], {
    parameters: [...square, int("epochs", 1, 9)],
  });
  expect(message).toMatch(/algorithmSettings.objectives: cannot be combined with resource_name/);
});

test("a table's copies keep their metrics", () => {
  const table = new TrialTable(1, 3, 2);
  for (const i of [0, 1, 2])
    table.add(Float64Array.of(i), { state: TrialState.finished, loss: i, metrics: [10 + i, 20 + i] });
  const other = table.emptyLike(4);
  other.copy(table, 2);
  other.copyRows(table, 1, 2);
  other.add(table.point(0), table.outcome(0));
  expect([...other.metrics]).toEqual([12, 22, 11, 21, 12, 22, 10, 20]);
});

test("no pick along a front is dominated by a later one", () => {
  const cost = fc.integer({ min: 0, max: 9 });
  const property = fc.property(fc.array(fc.tuple(cost, cost, cost), { minLength: 1 }), (points) => {
    const costs = [0, 1, 2].map((i) => Float64Array.from(points, (point) => point[i]));
    const picks = spreadAlongFront(costs, points.length, new Random(1)).map((place) => points[place]);
    for (const [i, pick] of picks.entries()) expect(frontOf(picks.slice(i))).toContain(pick);
  });
  fc.assert(property, { seed: 1 });
});

test.each([2, 3, 4])("the expected volume in %i objectives matches a simulation", (size) => {
  const random = new Random(size);
  const vector = (draw) => Array.from({ length: size }, (_, i) => draw(i));
  const front = frontOf(Array.from({ length: 8 }, () => vector(() => random.uniform() * 2 - 1)));
  const spreads = vector((i) => 0.3 + 0.2 * i);
  const predictions = vector((i) => ({ mean: -0.2 * i, stdDev: 0.4 + 0.1 * i }));
  const reference = vector(() => 1);
  const metric = (targets) => targets.map((target, i) => Math.exp(spreads[i] * target));
  const [known, corner] = [front.map(metric), metric(reference)];
  let [draws, hits] = [0, 0];
  // So many hits leave a standard error under 2%.
  for (; hits < 3000; draws++) {
    const result = metric(predictions.map(({ mean, stdDev }) => mean + stdDev * random.normal()));
    const probe = corner.map((end) => end * random.uniform());
    const covers = (point) => point.every((value, i) => value <= probe[i]);
    if (covers(result) && !known.some(covers)) hits++;
  }
  const simulated = corner.reduce((volume, end) => volume * end, hits / draws);
  expect(Math.exp(logVolumeGain(front, reference, spreads)(predictions)) / simulated).toBeCloseTo(1, 1);
});

test("the harness's hypervolume skips points that are dominated or beyond the reference", () => {
  expect(
    hypervolume(
      [
        [1, 3],
        [2, 1],
        [3, 2],
        [0, 5],
      ],
      [4, 4],
    ),
  ).toBe(7);
});
