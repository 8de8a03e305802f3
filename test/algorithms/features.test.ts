import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { honouredBy } from "../../algorithms/features.js";
import { algorithms } from "../../algorithms/registry.js";
import { parseRules } from "../../algorithms/rules/rules.js";
import { parseSpace } from "../../algorithms/space/space.js";
import { doubleSpec, intSpec, listSpec } from "../../algorithms/space/specs.js";
import { distinctCount } from "../support/checks.js";
import { experimentFor, usesBudget } from "../support/experiments.js";
import { double, int, list, pairs, play, pointsOf, suggestionRequest, wireTrial } from "../support/katib.js";
import { end, PopulationRun } from "../support/population.js";
import { beta, inProcess } from "../support/wire.js";

const able = (setting) => algorithms.filter(({ name }) => honouredBy[setting].includes(name));
const ask = (algorithm, parameters, settings, trials = [], count = 1) =>
  inProcess(algorithm)(
    beta.GetSuggestions,
    suggestionRequest(experimentFor(algorithm, parameters, { settings }), trials, count),
  );
const named = (name) => algorithms.find((algorithm) => algorithm.name === name);

describe("the language", () => {
  const space = parseSpace([
    listSpec("opt", ["sgd", "adam", "a b", "7"]),
    doubleSpec("--lr", 0, 1),
    intSpec("num-heads", 1, 8),
    listSpec("width", [12, 16, 64]),
  ]);
  const point = space.read(pairs({ opt: "a b", "--lr": 0.1, "num-heads": 3, width: 16 }));
  const rules = (texts) => parseRules(texts, space.parameters);

  test.each([
    ['opt == "a b"', true],
    ["opt = 7", false],
    ["opt != sgd AND --lr <= 1e-1", true],
    ["opt in [sgd, adam] or num-heads > 3", false],
    ["opt not in [sgd] and not (width < 16 or `--lr` > 0.5)", true],
    ["width % num-heads != 0", true],
    ["width - num-heads * 2 == 10", true],
    ["--lr + 0.2 == 0.3", true],
    ["1 - 0.94 == 0.06 and 0.3 - --lr - 0.2 >= 0 and 0.7 % --lr == 0 and 0.75 % --lr == 0.05", true],
    ["opt == sgd and width == 12 or num-heads == 3", true],
    ["width == 12;\r\n width == 16.0;", true],
  ])("%j is %s", (forbidden, holds) => {
    expect(rules({ forbidden }).allows(point)).toBe(!holds);
  });

  test("an inactive parameter fails every comparison, and so switches off those that rest on it", () => {
    const chained = rules({
      conditions: "width if --lr != 0.9 else 64; --lr if opt == sgd else 0",
      forbidden: "width == 64",
    });
    const settled = point.slice();
    chained.settle(settled);
    expect(space.write(settled).map(({ value }) => value)).toEqual(["a b", "0", "3", "64"]);
    expect(chained.allows(settled)).toBe(true);
  });

  test.each([
    [{ forbidden: "opt == sdg" }, /forbidden: "sdg" is not a value of "opt"/],
    [{ forbidden: "widht > 3" }, /did you mean "width"/],
    [{ forbidden: "opt < 3" }, /"opt" is not a number/],
    [{ forbidden: "width >" }, /expected a parameter or a value after ">", got the end/],
    [{ forbidden: "width > 1 width > 2" }, /expected ";"/],
    [{ forbidden: 'opt == "sgd' }, /cannot be read/],
    [{ forbidden: "process.exit(1)" }, /expected a comparison/],
    [{ forbidden: `${"(".repeat(99)}width > 1` }, /may nest 32 deep/],
    [{ forbidden: "width > 1;".repeat(3000) }, /may have 10000/],
    [{ conditions: "width if --lr > 0; --lr if width > 12" }, /circle/],
    [{ conditions: "width if --lr > 0; width if --lr < 1" }, /two conditions/],
    [{ conditions: "width if --lr > 0 else 13" }, /"13" is not a value of "width"/],
  ])("a fault is named (%#)", (texts, message) => {
    expect(() => rules(texts)).toThrow(message);
  });

  test("any text is either read or refused as bad input", () => {
    const words = fc.constantFrom(
      ..."opt --lr width sgd 16 == < in not and or if else ( ) [ ] , ; * - ' `".split(" "),
    );
    const property = fc.property(
      fc.array(words, { maxLength: 9 }),
      fc.constantFrom("forbidden", "conditions"),
      (parts, name) => {
        try {
          expect(rules({ [name]: parts.join(" ") }).allows(point)).toBeTypeOf("boolean");
        } catch (error) {
          expect(error.name).toBe("InputError");
        }
      },
    );
    fc.assert(property, { seed: 1, numRuns: 3000 });
  });
});

describe.each(able("starting_points"))("$name", (algorithm) => {
  const run = (parameters, settings, maxTrialCount) =>
    play(
      experimentFor(algorithm, parameters, { settings, maxTrialCount, parallelTrialCount: 3 }),
      inProcess(algorithm),
      ({ a, b }) => -a * b,
    );

  test("covers exactly the points that the rules leave", async () => {
    // Without momentum: (1, 1), (1, 2), (2, 1). With it, the same three times three.
    const size = 12 * (usesBudget(algorithm) ? 3 : 1);
    const points = await run(
      [
        int("a", 1, 3),
        int("b", 1, 3),
        list("opt", ["sgd", "adam"]),
        list("momentum", [0, 0.5, 0.9], "discrete"),
      ],
      { forbidden: "a + b > 3", conditions: "momentum if opt == sgd else 0" },
      size,
    );
    expect(distinctCount(points)).toBe(size);
    for (const { a, b, opt, momentum } of points) {
      expect(Number(a) + Number(b)).toBeLessThanOrEqual(3);
      if (opt === "adam") expect(momentum).toBe("0");
    }
  });

  test("keeps to a thin allowed region, although the best values lie outside it", async () => {
    const points = await run(
      [double("a", 0, 1), double("b", 0, 1), double("c", 0, 1)],
      { forbidden: "a + b > 0.1" },
      30,
    );
    expect(distinctCount(points)).toBe(30);
    expect(Math.max(...points.map(({ a, b }) => Number(a) + Number(b)))).toBeLessThanOrEqual(0.1 + 1e-12);
  });

  test("tries the starting points first, across calls, and fills in what they leave out", async () => {
    const starts = [{ a: 1, b: 9 }, { a: "2", b: 8 }, { a: 3 }, { a: 4, b: 6 }];
    const points = await run(
      [int("a", 1, 9), int("b", 1, 9)],
      { starting_points: JSON.stringify(starts) },
      20,
    );
    expect(points.slice(0, 4)).toMatchObject([
      { a: "1", b: "9" },
      { a: "2", b: "8" },
      { a: "3" },
      { a: "4", b: "6" },
    ]);
    expect(distinctCount(points)).toBe(20);
  });

  test("repeats only allowed points once they are used up", () => {
    const points = pointsOf(ask(algorithm, [int("a", 1, 9)], { forbidden: "a > 2" }, [], 12).reply);
    expect(new Set(points.map(({ a }) => a))).toEqual(new Set(["1", "2"]));
  });
});

test.each(["tpe", "auto"])("%s pays no heed to the values of inactive parameters", (name) => {
  const reply = (momentumOf) => {
    const trials = Array.from({ length: 20 }, (_, i) =>
      wireTrial(
        { x: i / 20, opt: i % 2 ? "sgd" : "adam", m: i % 2 ? 0.3 : momentumOf(i) },
        "SUCCEEDED",
        Math.sin(i),
      ),
    );
    const parameters = [double("x", 0, 1), list("opt", ["sgd", "adam"]), double("m", 0, 1)];
    return pointsOf(ask(named(name), parameters, { conditions: "m if opt == sgd" }, trials, 3).reply);
  };
  expect(reply((i) => i / 20)).toEqual(reply(() => 1));
});

test.each(["tpe", "bayesianoptimization", "auto"])(
  "%s learns from earlier results on its first call",
  (name) => {
    const results = Array.from({ length: 20 }, (_, i) => ({
      parameters: { x: i / 16 },
      metrics: { loss: (i / 16 - 0.85) ** 2 },
    }));
    const { reply, warnings } = ask(named(name), [double("x", 0, 1)], {
      earlier_results: JSON.stringify(results),
    });
    expect(Math.abs(pointsOf(reply)[0].x - 0.85)).toBeLessThan(0.2);
    expect(warnings).toEqual([expect.stringContaining("3 of 20 entries do not fit")]);
  },
);

test.each([
  ["random", { earlier_results: "[]" }, /random cannot honour this setting; tpe, .*auto/],
  ["hyperband", { constraints: "loss < 1" }, /hyperband cannot honour/],
  ["hyperband", { forbidden: "epochs > 3" }, /"epochs" is not a parameter that a rule may name/],
  ["tpe", { forbidden: "x >= 0" }, /must leave some points/],
  ["tpe", { starting_points: "[{x: 1}]" }, /must be JSON/],
  ["tpe", { starting_points: '[{"x": 2}]' }, /entry 1: "2" is not a value of "x"/],
  ["tpe", { starting_points: '{"x": 1}', forbidden: "x > 0.5" }, /entry 1: it is forbidden/],
  ["tpe", { earlier_results: '[{"x": 1}]' }, /entry 1 must have "parameters"/],
  ["tpe", { earlier_results: '[{"parameters": {"y": 1}, "value": 1}]' }, /1 of 1 entries do not fit/],
])("%s refuses %j", (name, settings, message) => {
  expect(ask(named(name), [double("x", 0, 1)], settings)).toMatchObject({
    code: "INVALID_ARGUMENT",
    message: expect.stringMatching(message),
  });
});

test("a grid with conditions is as large as its branches together", () => {
  const children = ["x", "y", "z"].flatMap((kind) => [1, 2, 3].map((i) => `${kind}${i}`));
  const experiment = {
    algorithm: "grid",
    parameters: [list("kind", ["x", "y", "z"]), ...children.map((name) => int(name, 1, 4))],
    settings: { conditions: children.map((name) => `${name} if kind == ${name[0]}`).join(";") },
    maxTrialCount: 500,
  };
  expect(
    inProcess(named("grid"))(beta.GetSuggestions, suggestionRequest(experiment, [], 1)).message,
  ).toContain("the 192 points");
});

test("a starting point keeps the conditional value that it gives", () => {
  const settings = {
    conditions: "m if opt == sgd else 0",
    starting_points: '[{"m": 0.9}, {"m": 0.8}, {"m": 0.7}]',
  };
  const { reply } = ask(named("tpe"), [list("opt", ["a", "b", "sgd"]), double("m", 0, 1)], settings, [], 3);
  expect(pointsOf(reply)).toEqual(["0.9", "0.8", "0.7"].map((m) => ({ opt: "sgd", m })));
});

test("earlier results are run again before any trial repeats", () => {
  const earlier_results = JSON.stringify([1, 2, 3].map((a) => ({ parameters: { a }, value: a })));
  const points = pointsOf(ask(named("tpe"), [int("a", 1, 4)], { earlier_results }, [], 4).reply);
  expect([points[0].a, distinctCount(points)]).toEqual(["4", 4]);
});

test("a word that is both a parameter and a value must be quoted", () => {
  const parameters = [list("opt", ["adam", "momentum"]), double("momentum", 0, 1)];
  expect(ask(named("tpe"), parameters, { forbidden: "opt == momentum" }).message).toContain(
    "put the value in quotes",
  );
});

test("pbt keeps to the rules as it explores", async () => {
  const run = new PopulationRun({ settings: { forbidden: "x > 20", resample_probability: 1 } });
  for (let generation = 0; generation < 8; generation++) end(await run.ask(5), [1, 2, 3, 4, 5]);
  const xs = run.trials.map(({ point }) => Number(point.x));
  expect(new Set(xs).size).toBeGreaterThan(5);
  expect(Math.max(...xs)).toBeLessThanOrEqual(20);
});
