import { spawnSync } from "node:child_process";
import { mkdirSync, symlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import { expect, test } from "vitest";
import { createStudy } from "../../library/index.js";
import { temporaryFolder } from "../support/temporary.js";

const space = {
  x: { min: -1, max: 3 },
  n: { min: 1, max: 9, integer: true },
  mode: ["a", "b"],
  on: [true, false],
};

test("a study learns, through failures and overlapping trials, and gives values of the space's own types", () => {
  const study = createStudy({ space, direction: "maximize", settings: { random_state: 1 } });
  for (let round = 0; round < 20; round++) {
    for (const trial of [study.ask(), study.ask()]) {
      const { x, n, mode, on } = trial.parameters;
      study.tell(
        trial,
        trial.number % 7 === 3
          ? Number.NaN
          : -((x - 2) ** 2) - (n - 4) ** 2 / 9 + (mode === "b") + (on === true),
      );
    }
  }
  expect(study.best.parameters).toEqual({ x: expect.closeTo(2, 0), n: 4, mode: "b", on: true });
});

test("bad input names its field", () => {
  const study = (more) => () => createStudy({ space, direction: "minimize", ...more });
  expect(study({ space: { x: { min: 2, max: 1 } } })).toThrow("parameters[x].feasibleSpace.min");
  expect(study({ algorithm: "tep" })).toThrow("algorithm: none is named");
  expect(study({ settings: { starting_points: [{ x: 9 }] } })).toThrow('"9" is not a value of "x"');
  const running = study({})();
  const trial = running.ask();
  running.tell(trial, 1);
  expect(() => running.tell(trial, 2)).toThrow("is not running");
});

test("the built package infers the parameters' types", () => {
  const folder = temporaryFolder({
    "use.mts": `import { createStudy } from "dowser";
      const { parameters } = createStudy({ space: { lr: { min: 0, max: 1 }, opt: ["sgd", "adam"] }, direction: "minimize" }).ask();
      export const typed: [number, "sgd" | "adam"] = [parameters.lr, parameters.opt];
      // @ts-expect-error
      parameters.opt === "lion";`,
  });
  mkdirSync(join(folder, "node_modules"));
  symlinkSync(resolve("."), join(folder, "node_modules/dowser"));
  const tsc = [
    resolve("node_modules/typescript/bin/tsc"),
    "--noEmit",
    "--strict",
    "--module",
    "nodenext",
    "use.mts",
  ];
  expect(spawnSync(process.execPath, tsc, { cwd: folder, encoding: "utf8" })).toMatchObject({
    status: 0,
    stdout: "",
  });
});

test("the example runs", () => {
  expect(spawnSync(process.execPath, ["examples/library.mjs"], { encoding: "utf8" }).stdout).toMatch(
    /optimizer: 'adam'/,
  );
});

test("constraints see the metrics of told trials and of earlier results", () => {
  const earlier_results = [0.1, 0.3, 0.5, 0.7, 0.9].map((x) => ({
    parameters: { x },
    value: x,
    metrics: { cost: x },
  }));
  const settings = { random_state: 1, constraints: "cost <= 0.4", earlier_results };
  const study = createStudy({
    space: { x: { min: 0, max: 1 } },
    direction: "maximize",
    metrics: ["cost"],
    settings,
    maxTrials: 12,
  });
  const xs = Array.from({ length: 6 }, () => {
    const trial = study.ask();
    study.tell(trial, trial.parameters.x, { cost: trial.parameters.x });
    return trial.parameters.x;
  });
  expect(xs[0]).toBeLessThan(0.5);
  expect(Math.max(...xs.filter((x) => x <= 0.4))).toBeGreaterThan(0.38);
});
