import { expect, test } from "vitest";
import { Random } from "../../algorithms/sampling/random.js";
import { parseSpace } from "../../algorithms/space/space.js";
import { tableTasks } from "../../bench/tasks/table.js";
import { double, list, pairs } from "../support/katib.js";
import { readShared, sharedPath, withShared } from "../support/shared.js";
import { temporaryFolder } from "../support/temporary.js";

const grid = {
  name: "grid",
  family: "grids",
  goal: "maximize",
  lookup: "exact",
  parameters: [list("lr", ["0.001", "0.01", "0.1"], "discrete")],
  bestValue: 9,
  medianValue: 5,
};
const rows = "lr,value,repeat_1,repeat_2\n0.001,9,8,10\n0.01,5,5,\n";

function open(description, table) {
  const json = typeof description === "string" ? description : JSON.stringify(description);
  return evaluator(tableTasks(temporaryFolder({ "task.json": json, "table.csv": table }))[0]);
}

function evaluator(task) {
  const [evaluate, noise] = [task.open(0), new Random("noise")];
  return (point, budget = task.steps) =>
    evaluate(parseSpace(task.parameters).read(pairs(point)), budget, noise);
}

test("an exact table shows a repeat, scores the mean, and fails where it has no row", () => {
  const evaluate = open(grid, rows);
  const seen = (lr) => new Set(Array.from({ length: 20 }, () => JSON.stringify(evaluate({ lr }))));
  expect(seen("1e-3")).toEqual(new Set(['{"shown":8,"gap":0}', '{"shown":10,"gap":0}']));
  expect(seen("0.01")).toEqual(new Set(['{"shown":5,"gap":1}']));
  expect(evaluate({ lr: "0.1" }).shown).toBeNaN();
});

test("a nearest table measures on the log scale, and a curve gives its best finite step so far", () => {
  const parameters = [double("lr", 1e-4, 1, { distribution: "logUniform" })];
  const evaluate = open(
    { ...grid, lookup: "nearest", parameters, fidelity: { max: 3 } },
    "lr,value,step_1,step_2,step_3\n0.0001,7,nan,7,6\n1,9,3,9,\n",
  );
  expect([1, 2, 3].map((budget) => evaluate({ lr: 0.009 }, budget).shown)).toEqual([Number.NaN, 7, 7]);
  expect([1, 3].map((budget) => evaluate({ lr: 0.011 }, budget).gap)).toEqual([1.5, 0]);
});

test("files as people save them read like clean ones", () => {
  const typed = {
    ...grid,
    goal: "Maximize",
    bestValue: "9",
    parameters: [{ name: "lr", parameterType: "DISCRETE", feasibleSpace: { list: [0.001, 0.01, 0.1] } }],
  };
  const table = Buffer.from('\ufeffLR, Value\r\n\r\n"0.01", 5\r\n,\r\n', "utf16le");
  expect(open(`\ufeff${JSON.stringify(typed)}`, table)({ lr: "0.01" })).toEqual({ shown: 5, gap: 1 });
});

test.each([
  [{ ...grid, goal: "up" }, rows, /task.json: goal: .*minimize/],
  [{ ...grid, medianValue: 9 }, rows, /medianValue: must be worse than bestValue/],
  [{ ...grid, parameters: [double("lr", 2, 1)] }, rows, /parameters\[lr\].feasibleSpace.min/],
  ["", rows, /task.json: .*JSON/],
  [grid, "rate;value\n0.1;2\n", /table.csv: has no column "lr"; its first line reads "rate,value"/],
  [grid, "lr,value\n0.1,11\n", /row 1 has the value 11, better than/],
  [{ ...grid, bestValue: "n/a" }, rows, /bestValue: must be a number, got "n\/a"/],
  [grid, "lr,value\n", /has no rows/],
  [grid, "lr,value\n0.5,2\n", /row 1, column "lr": must be inside the feasible space, got "0.5"/],
  [grid, 'lr,value\n0.1,"2,5"\n', /row 1, column "value": must be a number/],
])("a bad table is refused with its cause (%#)", (description, table, message) => {
  expect(() => open(description, table)).toThrow(message);
});

withShared("benchmarks", () =>
  test.each(["mlp-car", "nmt-so-en", "xgboost-a6a", "taskset-gru128", "lora-fr-en"])(
    "the published optimum of %s has a gap of 0",
    (name) => {
      const { bestParameters } = JSON.parse(readShared(`benchmarks/${name}/task.json`));
      expect(evaluator(tableTasks(sharedPath(`benchmarks/${name}`))[0])(bestParameters).gap).toBe(0);
    },
  ),
);
