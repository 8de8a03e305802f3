import { expect, test } from "vitest";
import { grid } from "../../algorithms/grid/index.js";
import { distinctCount, expectInSpace } from "../support/checks.js";
import { double, int, list, play, pointsOf, suggestionRequest, wireTrial } from "../support/katib.js";
import { beta, inProcess } from "../support/wire.js";

const ask = (experiment, trials, count, issued) =>
  pointsOf(
    inProcess(grid)(
      beta.GetSuggestions,
      suggestionRequest({ algorithm: "grid", ...experiment }, trials, count, issued),
    ).reply,
  );

test.each([
  [double("x", "0.1", "0.35", { step: "0.1" }), ["0.1", "0.2", "0.3"]],
  [double("x", "-0.2", "0.1", { step: "0.1" }), ["-0.2", "-0.1", "0", "0.1"]],
  [double("x", "1e-9", "3E-9", { step: "1e-9" }), ["0.000000001", "0.000000002", "0.000000003"]],
  [
    int("x", "9007199254740993", "9007199254740995"),
    ["9007199254740993", "9007199254740994", "9007199254740995"],
  ],
  [int("x", " 1.0", "1e1 ", { step: "+4" }), ["1", "5", "9"]],
])("steps are exact decimals: %j", async (parameter, values) => {
  const points = await play(
    { algorithm: "grid", parameters: [parameter], maxTrialCount: values.length },
    inProcess(grid),
    () => 1,
  );
  expect(points.map(({ x }) => x).sort()).toEqual(values.sort());
});

test("serves a grid of 10^600 points from any place, and varies every parameter from the start", () => {
  const parameters = Array.from({ length: 100 }, (_, i) => int(`p${i}`, 1, 1e6));
  const points = [...ask({ parameters }, [], 20), ...ask({ parameters }, [], 20, 2e9)];
  for (const point of points) expectInSpace(parameters, point);
  for (const { name } of parameters)
    expect(distinctCount(points.map((point) => point[name]))).toBeGreaterThan(35);
});

test("covers the grid through hidden trials, even for a caller that stores no settings", async () => {
  const experiment = {
    algorithm: "grid",
    parameters: [int("a", 1, 7), list("b", ["x", "y", "z"])],
    parallelTrialCount: 2,
    maxTrialCount: 21,
  };
  const points = await play(experiment, inProcess(grid), (_, n) => (n % 3 ? 1 : { hidden: true }), {
    storesSettings: false,
  });
  expect(distinctCount(points)).toBe(21);
});

test("finishes a grid that another service began in its own order", () => {
  const trials = [1, 2, 3, 4].map((a) => wireTrial({ a: `${a}.0` }, "SUCCEEDED", 1));
  expect(
    ask({ parameters: [int("a", 1, 7)] }, trials, 3)
      .map(({ a }) => a)
      .sort(),
  ).toEqual(["5", "6", "7"]);
});

test("goes on when maxTrialCount is raised past the grid in a running experiment", () => {
  expect(
    ask({ parameters: [int("a", 1, 2)], maxTrialCount: 5 }, [wireTrial({ a: 1 }, "SUCCEEDED", 1)], 1),
  ).toEqual([{ a: "2" }]);
});

test("ignores a distribution that does not fit its range, as Katib's grid does", async () => {
  const parameters = [int("n", 0, 3, { distribution: "logUniform" })];
  const points = await play({ algorithm: "grid", parameters, maxTrialCount: 4 }, inProcess(grid), () => 0);
  expect(points.map(({ n }) => n).sort()).toEqual(["0", "1", "2", "3"]);
});
