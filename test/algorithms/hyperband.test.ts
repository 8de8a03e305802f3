import { expect, test } from "vitest";
import { auto } from "../../algorithms/auto/index.js";
import { History } from "../../algorithms/history/history.js";
import { FAILED, TrialState, TrialTable } from "../../algorithms/history/table.js";
import { hyperband } from "../../algorithms/hyperband/index.js";
import { ladderOf } from "../../algorithms/hyperband/ladder.js";
import { standingsOf } from "../../algorithms/hyperband/standings.js";
import { parseSpace } from "../../algorithms/space/space.js";
import { doubleSpec, intSpec, listSpec } from "../../algorithms/space/specs.js";
import { double, int, play, pointsOf, suggestionRequest, wireTrial } from "../support/katib.js";
import { beta, inProcess } from "../support/wire.js";

const experiment = {
  algorithm: "hyperband",
  parameters: [int("epochs", 1, 9), double("x", 0, 1)],
  settings: { resource_name: "epochs", r_l: 9, random_state: 1 },
};
const ask = (trials, count, settings = {}) =>
  inProcess(hyperband)(
    beta.GetSuggestions,
    suggestionRequest({ ...experiment, settings: { ...experiment.settings, ...settings } }, trials, count),
  );
const lowestRung = [0.5, 0.1, 0.9, 0.3, 0.7, 0.2].map((x) => wireTrial({ epochs: 1, x }, "SUCCEEDED", x));

test.each([
  [intSpec("r", 1, 81), 81, 3, "1 3 9 27 81"],
  [intSpec("r", 1, 1000), 1000, 10, "1 10 100 1000"],
  [intSpec("r", 1, 50), 50, 3, "1 5 16 50"],
  [intSpec("r", 0, 9), 9, 3, "1 3 9"],
  [intSpec("r", 3, 27), 27, 3, "3 9 27"],
  [intSpec("r", 10, 100), 27, 3, "10 27"],
  [{ ...intSpec("r", 10, 100), step: "10" }, 100, 3, "10 30 100"],
  [listSpec("r", [32, 2, 8]), 32, 2, "2 8 32"],
  [doubleSpec("r", 0.1, 1), 1, 2, "0.125 0.25 0.5 1"],
  [doubleSpec("r", 0.1, 10), 10, 3, "1 3 10"],
  [doubleSpec("r", 0, 1), 0.81, 3, "0.03 0.09 0.27 0.81"],
  [{ ...doubleSpec("r", 0, 1), step: "0.1" }, 1, 3, "0.1 0.3 1"],
  [{ ...intSpec("r", 10, 100), step: "10" }, 81, 3, "20 80"],
  [intSpec("r", 1, 1), 2, 2, "1 2"],
  [intSpec("r", 20, 20), 9, 3, "1 3 9"],
  [intSpec("r", 9, 9), 9, 3, "1 3 9"],
  [listSpec("r", ["auto"]), 4.5, 1.5, "1 2 3 4"],
])("ladder %#: r_l and eta give the budgets", (spec, largest, eta, budgets) => {
  expect(ladderOf(parseSpace([spec]).parameters[0], largest, eta).join(" ")).toBe(budgets);
});

test("promotes the best third, best first, and fills the batch with new points", () => {
  const points = pointsOf(ask(lowestRung, 4).reply);
  expect(points.slice(0, 2)).toEqual([
    { epochs: "3", x: "0.1" },
    { epochs: "3", x: "0.2" },
  ]);
  expect(points.slice(2).map(({ epochs }) => epochs)).toEqual(["1", "1"]);
});

test.each(["RUNNING", "FAILED"])("does not promote again a point whose promotion is %s", (condition) => {
  expect(pointsOf(ask([...lowestRung, wireTrial({ epochs: 3, x: 0.1 }, condition)], 1).reply)).toEqual([
    { epochs: "3", x: "0.2" },
  ]);
});

test("never promotes a failed trial", () => {
  const failed = [0.1, 0.2, 0.3].map((x) => wireTrial({ epochs: 1, x }, "SUCCEEDED", "NaN"));
  expect(pointsOf(ask(failed, 1).reply)[0].epochs).toBe("1");
});

test("takes over an experiment that holds the stock service's stored settings", () => {
  const stock = {
    eta: "3.0",
    s_max: "2",
    r_l: "9.0",
    b_l: "27.0",
    r: "1.0",
    n: "9",
    current_s: "2",
    current_i: "0",
    evaluating_trials: "9",
  };
  const { reply, warnings } = ask(lowestRung, 1, stock);
  expect({ points: pointsOf(reply), warnings }).toEqual({
    points: [{ epochs: "3", x: "0.1" }],
    warnings: [],
  });
});

test.each([1, 2, 9, 20])(
  "trains a leader at the full budget with %i trials in parallel",
  async (parallelTrialCount) => {
    const points = await play(
      { ...experiment, parallelTrialCount, maxTrialCount: 80 },
      inProcess(hyperband),
      ({ x }) => Number(x),
    );
    const xs = (epochs) => points.filter((point) => point.epochs === epochs).map(({ x }) => Number(x));
    expect(xs("1").length).toBeGreaterThan(xs("3").length);
    expect(xs("3").length).toBeGreaterThan(xs("9").length);
    expect(Math.min(...xs("9"))).toBeLessThanOrEqual(xs("1").sort((a, b) => a - b)[2]);
  },
);

test("ends with a full training even when the trials are too few to climb the ladder", async () => {
  const settings = { ...experiment.settings, r_l: 243 };
  const points = await play({ ...experiment, settings, maxTrialCount: 6 }, inProcess(hyperband), ({ x }) =>
    Number(x),
  );
  expect(points.at(-1).epochs).toBe("243");
});

test.each([1, 2, 3, 4, 5])(
  "gives its last trial to a point that has proved itself (seed %i)",
  async (seed) => {
    const settings = { ...experiment.settings, r_l: 27, random_state: seed };
    const points = await play(
      { ...experiment, settings, parallelTrialCount: 3, maxTrialCount: 30 },
      inProcess(hyperband),
      ({ x }) => Number(x),
    );
    const last = points.pop();
    expect(last.epochs).toBe("27");
    expect(points.filter(({ x }) => x === last.x).length).toBeGreaterThan(1);
  },
);

test("does not take a namesake experiment's trials for the end of its own", () => {
  const request = suggestionRequest({ ...experiment, maxTrialCount: 6 }, lowestRung, 3, 0);
  const points = pointsOf(inProcess(hyperband)(beta.GetSuggestions, request).reply);
  expect(points.map(({ epochs }) => epochs)).toEqual(["3", "3", "1"]);
});

test("promotes one of several near points that tie exactly, but all that lie apart", () => {
  const promoted = (xs) => {
    const tied = xs.map((x) => wireTrial({ epochs: 1, x }, "SUCCEEDED", 0));
    return pointsOf(ask([...tied, ...lowestRung], 2).reply).map(({ x }) => xs.includes(Number(x)));
  };
  expect(promoted([0.41, 0.42])).toEqual([true, false]);
  expect(promoted([0.01, 0.99])).toEqual([true, true]);
});

test("a higher rung reorders its members among the places that they held", () => {
  const rung = (results) => {
    const table = new TrialTable(1, results.length);
    for (const [x, loss] of results)
      table.add(Float64Array.of(x), loss === null ? FAILED : { state: TrialState.finished, loss });
    return new History(table);
  };
  const { table } = standingsOf([
    rung([
      [1, 10],
      [2, 20],
      [3, 30],
      [4, 40],
    ]),
    rung([
      [1, 900],
      [2, 800],
      [4, null],
    ]),
  ]);
  const places = Object.fromEntries([0, 1, 2, 3].map((row) => [table.point(row)[0], table.losses[row]]));
  expect([table.size, places]).toEqual([
    4,
    { 1: expect.closeTo(0.25, 1), 2: expect.closeTo(0, 1), 3: 0.5, 4: Infinity },
  ]);

  const tied = standingsOf([
    rung([
      [1, 5],
      [2, 5],
      [3, 5],
    ]),
    rung([
      [1, 9],
      [2, 8],
    ]),
  ]);
  expect(tied.best(3).map((row) => tied.table.point(row)[0])).toEqual([2, 1, 3]);
});

test("auto halves budgets when resource_name is set, up to that parameter's largest value", async () => {
  const settings = { resource_name: "epochs", random_state: 1 };
  const points = await play(
    { ...experiment, algorithm: "auto", settings, maxTrialCount: 30 },
    inProcess(auto),
    ({ x }) => Number(x),
  );
  expect(new Set(points.map(({ epochs }) => epochs))).toEqual(new Set(["1", "3", "9"]));
});

test.each([
  ["chance level on the lowest rung", ({ x, epochs }) => (epochs === "1" ? 0.5 : Number(x))],
  ["a coarse metric", ({ x, y }) => Math.round(15 * (Number(x) + Number(y)))],
])("keeps promoting with %s", async (_name, loss) => {
  const parameters = [...experiment.parameters, double("y", 0, 1)];
  const points = await play({ ...experiment, parameters, maxTrialCount: 130 }, inProcess(hyperband), loss);
  expect(points.filter(({ epochs }) => epochs === "9").length).toBeGreaterThan(5);
});

test("promotes although another service filled the next rung with its own points", () => {
  const foreign = [0.15, 0.25].map((x) => wireTrial({ epochs: 3, x }, "SUCCEEDED", x));
  expect(pointsOf(ask([...lowestRung, ...foreign], 1).reply)).toEqual([{ epochs: "3", x: "0.1" }]);
});
