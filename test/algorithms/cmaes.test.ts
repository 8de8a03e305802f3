import { expect, test } from "vitest";
import { cmaes } from "../../algorithms/cmaes/index.js";
import { Restarts } from "../../algorithms/cmaes/restarts.js";
import { Strategy } from "../../algorithms/cmaes/strategy.js";
import { planExperiment } from "../../algorithms/experiment.js";
import { History } from "../../algorithms/history/history.js";
import { FAILED, RUNNING, TrialState, TrialTable } from "../../algorithms/history/table.js";
import { Random } from "../../algorithms/sampling/random.js";
import { parseSpace } from "../../algorithms/space/space.js";
import { doubleSpec, intSpec, listSpec } from "../../algorithms/space/specs.js";
import { pairs } from "../support/katib.js";

const many = (count, spec) => Array.from({ length: count }, (_, i) => spec(`p${i}`));
const doubles = (count) => many(count, (name) => doubleSpec(name, 0, 1));
const bowl = (point) => point.reduce((sum, x) => sum + (x - 0.3) ** 2, 0);
const best = (trials) => Math.min(...trials.map(({ loss }) => loss));

/** Adds `more` trials to `trials`. They end in random order, or in a burst all at once. A loss of Infinity is a failure. */
function run(
  parameters,
  lossOf,
  more,
  { parallel = 1, settings = {}, trials = [], seed = "1", burst = false } = {},
) {
  const { search } = planExperiment(cmaes, {
    parameters,
    objective: { direction: "minimize", metric: "loss" },
    settings: pairs(settings),
    maxTrials: 0,
    parallelTrials: parallel,
  });
  const [all, running, random] = [[...trials], [], new Random("ends")];
  while (all.length < trials.length + more) {
    const table = new TrialTable(parameters.length, all.length);
    for (const trial of all) {
      const ended = trial.loss === Infinity ? FAILED : { state: TrialState.finished, loss: trial.loss };
      table.add(trial.point, running.includes(trial) ? RUNNING : ended);
    }
    const count = parallel - running.length;
    const ask = { history: new History(table), count, issued: all.length, remaining: Infinity, seed };
    for (const point of search.suggest(ask)) {
      running.push({ point, loss: lossOf(point) });
      all.push(running.at(-1));
    }
    running.splice(burst ? 0 : random.below(running.length), burst ? parallel : 1);
  }
  return all;
}

test("learns a narrow valley that lies across the axes", () => {
  const valley = ([x, y, z]) => (x + y + z - 1) ** 2 + 1e4 * ((x - y) ** 2 + (y - z) ** 2);
  expect(best(run(doubles(3), valley, 700, { parallel: 7, burst: true }))).toBeLessThan(1e-7);
});

test.each([
  [1, 1e-5],
  [4, 1e-4],
  [16, 2e-3],
])("converges with %i trials at a time, which end in any order", (parallel, ceiling) => {
  expect(best(run(doubles(5), bowl, 400, { parallel }))).toBeLessThan(ceiling);
});

test("learns from all of a batch that is far larger than a generation", () => {
  expect(best(run(doubles(5), bowl, 3000, { parallel: 300, burst: true }))).toBeLessThan(1e-3);
});

test("learns with a diagonal covariance where there are many parameters", () => {
  const trials = run(doubles(70), bowl, 300, { parallel: 8, burst: true });
  expect(best(trials)).toBeLessThan(best(trials.slice(0, 16)) / 1.5);
});

test("reaches an optimum in a corner", () => {
  expect(best(run(doubles(3), ([x, y, z]) => x + y + 1 - z, 300))).toBeLessThan(1e-4);
});

test("finds the best integers and list entries, and keeps trying their neighbours", () => {
  const parameters = [...doubles(2), intSpec("n", 0, 9), listSpec("kind", [..."abcde"])];
  const loss = ([x, y, n, kind]) => bowl([x, y]) + (n - 7) ** 2 / 100 + (kind === 3 ? 0 : 0.1);
  const late = run(parameters, loss, 500).slice(350);
  expect(best(late)).toBeLessThan(1e-5);
  for (const [axis, optimum] of [
    [2, 7],
    [3, 3],
  ]) {
    const others = late.filter(({ point }) => point[axis] !== optimum).length / late.length;
    expect(others).toBeGreaterThan(0.02);
    expect(others).toBeLessThan(0.5);
  }
});

test("solves a space of integers alone", () => {
  const loss = (point) => point.reduce((sum, n) => sum + (n - 11) ** 2, 0);
  const parameters = many(5, (name) => intSpec(name, 0, 40));
  expect(best(run(parameters, loss, 350, { parallel: 3 }))).toBe(0);
});

test("goes on unchanged when Katib hides old failures", () => {
  const flaky = (point) => (Math.floor(point[0] * 1e9) % 5 === 0 ? Infinity : bowl(point));
  const trials = run(doubles(4), flaky, 200);
  const next = (earlier) => run(doubles(4), flaky, 5, { trials: earlier }).slice(-5);
  const visible = trials.filter(({ loss }, i) => loss < Infinity || i > 180);
  expect(visible.length).toBeLessThan(180);
  expect(next(visible)).toEqual(next(trials));
});

test("carries on from the best trial of a history that it did not make", () => {
  const foreign = run(doubles(8), bowl, 200, { seed: "other" });
  const losses = (trials) => run(doubles(8), bowl, 10, { trials }).slice(-10);
  const total = (trials) => trials.reduce((sum, { loss }) => sum + loss, 0);
  expect(total(losses(foreign))).toBeLessThan(total(losses([])) / 1.5);
  expect(best(run(doubles(8), bowl, 400, { trials: foreign, parallel: 5, burst: true }))).toBeLessThan(
    best(foreign) / 10,
  );
});

test("recovers when an early result is deleted", () => {
  const trials = run(doubles(4), bowl, 100);
  const leader = trials.slice(0, 8).find(({ loss }) => loss === best(trials.slice(0, 8)));
  const kept = trials.filter((trial) => trial !== leader);
  expect(best(run(doubles(4), bowl, 300, { trials: kept }))).toBeLessThan(best(trials) / 100);
});

test("measures sigma against the narrowest range", () => {
  const parameters = [doubleSpec("x", 0, 10), doubleSpec("y", 0, 1000)];
  const trials = run(parameters, bowl, 1, { parallel: 1000, settings: { sigma: 0.5 } });
  const spread = (i, centre) => Math.hypot(...trials.map(({ point }) => point[i] - centre)) / Math.sqrt(1000);
  expect(spread(0, 5)).toBeCloseTo(0.5, 1);
  expect(spread(1, 500) / 100).toBeCloseTo(0.5, 1);
});

test.each(["ipop", "bipop"])("%s leaves a local optimum in which a single run stays", (restart_strategy) => {
  const twoWells = ([x]) => Math.min(1 + (x - 0.5) ** 2, 0.5 + 10 * (Math.abs(x - 0.5) - 0.4) ** 2);
  const reached = (settings) =>
    best(
      run(doubles(1), twoWells, 600, { parallel: 4, burst: true, settings: { sigma: 0.01, ...settings } }),
    );
  expect(reached({})).toBeCloseTo(1);
  expect(reached({ restart_strategy })).toBeLessThan(0.6);
});

test("ipop doubles the population, and bipop gives small runs as many draws as large ones", () => {
  const populations = (restartStrategy) => {
    const restarts = new Restarts(new Strategy(parseSpace(doubles(2))), { sigma: 0.2, restartStrategy }, "1");
    let state = restarts.first();
    return [100, 250, 100, 100, 300].map((draws) => {
      state = restarts.next(state, draws);
      return state.population;
    });
  };
  expect(populations("none")).toEqual([6, 6, 6, 6, 6]);
  expect(populations("ipop")).toEqual([12, 24, 48, 96, 192]);
  expect(
    populations("bipop")
      .map((size) => (size < 12 ? "small" : size))
      .slice(0, 4),
  ).toEqual([12, "small", "small", 24]);
});
