import fc from "fast-check";
import { expect, test } from "vitest";
import { explore } from "../../algorithms/pbt/explore.js";
import { TrialNames } from "../../algorithms/pbt/names.js";
import { Random } from "../../algorithms/sampling/random.js";
import { parseSpace } from "../../algorithms/space/space.js";
import { doubleSpec, intSpec, listSpec } from "../../algorithms/space/specs.js";
import { end, PopulationRun } from "../support/population.js";

const namesOf = (trials) => trials.map(({ name }) => name);
const parentsOf = (trials) => trials.map(({ parent }) => parent);

async function afterGenerationZero(losses, options = {}) {
  const run = new PopulationRun(options);
  const first = await run.ask(losses.length);
  end(first, losses);
  return { run, first };
}

test("names keep their documented format", async () => {
  const { run, first } = await afterGenerationZero([3, 1, 4, 9, 5], { name: "mnist" });
  // The tags are from sha256sum, of "mnist/1/m0-g0-t0" and "mnist/1/m3-g1-t8-p1".
  expect(first[0].name).toBe("mnist-m0-g0-t0-bb78ba");
  expect((await run.ask(5))[3].name).toBe("mnist-m3-g1-t8-p1-5be52a");
});

test("any name is a Kubernetes label of at most 63 characters, which only its own run reads", () => {
  const count = fc.oneof(fc.nat(99), fc.nat());
  const places = fc.record({
    member: count,
    generation: count,
    number: count,
    parent: fc.option(count, { nil: undefined }),
  });
  const experiments = fc.stringMatching(/^[a-z][a-z0-9.-]{0,252}$/, { size: "max" });
  const property = fc.property(experiments, places, (experiment, place) => {
    const name = new TrialNames(experiment, "1").write(place);
    expect(name).toMatch(/^[a-z][a-z0-9-]{0,61}[a-z0-9]$/);
    expect(new TrialNames(experiment, "1").read(name)).toEqual(place);
    expect(new TrialNames(experiment, "2").read(name)).toBeUndefined();
    expect(new TrialNames(`${experiment}x`, "1").read(name)).toBeUndefined();
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test("the weakest takes the strongest's checkpoint and nudged point, and the others go on unchanged", async () => {
  const { run, first } = await afterGenerationZero([3, 1, 4, 9, 5]);
  const second = await run.ask(5);
  expect(parentsOf(first)).toEqual(Array(5).fill(undefined));
  expect(parentsOf(second)).toEqual([0, 1, 2, 1, 4].map((i) => first[i].name));
  expect(second.map(({ generation }) => generation)).toEqual([1, 1, 1, 1, 1]);
  for (const i of [0, 1, 2, 4]) expect(second[i].point).toEqual(first[i].point);
  const change = Math.abs(second[3].point.x / first[1].point.x - 1);
  expect(change).toBeGreaterThan(0);
  expect(change).toBeLessThan(0.2001);
});

test.each([
  ["a threshold of 0", [3, 1, 4, 9, 5], 0, [0, 1, 2, 3, 4]],
  ["a threshold too small for one member", [3, 1, 4, 9, 5], 0.01, [0, 1, 2, 1, 4]],
  ["a threshold of 1", [2, 1, 2, 2, 2], 1, [1, 1, 1, 1, 1]],
  ["equal results", [2, 2, 2, 2, 2], 0.2, [0, 1, 2, 3, 4]],
  ["a tie for last", [9, 1, 4, 9, 5], 0.2, [1, 1, 2, 1, 4]],
])("selects with %s", async (_, losses, truncation_threshold, parents) => {
  const { run, first } = await afterGenerationZero(losses, { settings: { truncation_threshold } });
  expect(parentsOf(await run.ask(5))).toEqual(parents.map((i) => first[i].name));
});

test("with one slot, a member is not judged against those that have trained longer", async () => {
  const run = new PopulationRun({ parallelTrialCount: 1 });
  for (let i = 0; i < 20; i++) {
    const [trial] = await run.ask(1);
    end([trial], [trial.member - 100 * trial.generation]);
  }
  run.trials.slice(5).forEach(({ member, parent }, i) => {
    expect([member, parent]).toEqual([i % 5, run.trials[member === 4 ? i - 4 : i].name]);
  });
});

test.each(["FAILED", "HIDDEN"])(
  "a %s member starts anew at first, and later copies a strong one",
  async (fate) => {
    const { run } = await afterGenerationZero([3, 1, 4, 2, fate]);
    const second = await run.ask(5);
    expect(second[0]).toMatchObject({ member: 4, generation: 0, parent: undefined });
    end(second, [7, 2, 0, fate, 1]);
    expect((await run.ask(5)).find(({ member }) => member === second[3].member).parent).toBe(second[2].name);
  },
);

test("a member whose trial is yet to be created is not given a second one", async () => {
  const { run } = await afterGenerationZero([1, 2, 3, 4, 5]);
  const second = await run.ask(5);
  end(second, [1, "RUNNING", "RUNNING", "HIDDEN", "HIDDEN"]);
  expect(await run.ask(1)).toMatchObject([{ member: 0 }]);
});

test("a checkpoint from which every trial fails is given up", async () => {
  const { run, first } = await afterGenerationZero([1, 2, 3, 4, 5]);
  for (let round = 0; round < 4; round++) {
    const trials = await run.ask(5);
    end(
      trials,
      trials.map(({ parent, member }) => (parent === first[0].name ? "FAILED" : 10 + member)),
    );
  }
  expect(parentsOf(await run.ask(5))).not.toContain(first[0].name);
});

test("more slots add members, which start from a strong checkpoint", async () => {
  const { run } = await afterGenerationZero([1, 2, 3, 4, 5]);
  const second = await run.ask(5);
  end(second, [3, 2, 1, 4, 5]);
  run.experiment.parallelTrialCount = 6;
  expect((await run.ask(6))[0]).toMatchObject({ member: 5, generation: 2, parent: second[2].name });
  expect(run.warnings).toEqual([expect.stringContaining("6 members, not 5")]);
});

test("no name is used again after Katib has deleted trials and lowered its total", async () => {
  const { run } = await afterGenerationZero([1, 2, 3, 4, 5]);
  await run.ask(5);
  const deleted = namesOf(run.trials.splice(-2));
  for (const { name } of await run.ask(2)) expect(deleted).not.toContain(name);
});

test("a namesake experiment's trials, and a damaged stored list, only cause warnings", async () => {
  const { run } = await afterGenerationZero([3, 1, 4, 9, 5]);
  const namesake = await afterGenerationZero([-1, -2, -3, -4, -5], { settings: { random_state: 2 } });
  const alone = await run.peek(5);
  run.experiment.settings.dowser_unsettled = "../x";
  expect(await run.peek(5, namesake.run.listed)).toEqual(alone);
  expect(run.warnings).toEqual([expect.stringContaining("Left out 5"), expect.stringContaining("Ignored")]);
});

test("in any order of events, each member runs one trial at a time, from a finished parent", async () => {
  const event = fc.tuple(fc.nat(), fc.oneof(fc.nat(9), fc.nat(9), fc.constantFrom("FAILED", "HIDDEN")));
  const events = fc.array(event, { minLength: 30, maxLength: 30 });
  const property = fc.asyncProperty(fc.integer({ min: 1, max: 9 }), events, async (slots, endings) => {
    const run = new PopulationRun({ parallelTrialCount: slots });
    const running = await run.ask(slots);
    for (const [choice, result] of endings) {
      end(running.splice(choice % slots, 1), [result]);
      const [trial] = await run.ask(1);
      expect(running.map(({ member }) => member)).not.toContain(trial.member);
      expect(trial.member).toBeLessThan(Math.max(5, slots));
      const parent = run.trials.find(({ name }) => name === trial.parent);
      if (trial.parent === undefined) expect(trial.generation).toBe(0);
      else expect(parent).toMatchObject({ condition: "SUCCEEDED", generation: trial.generation - 1 });
      running.push(trial);
    }
    expect(new Set(namesOf(run.trials)).size).toBe(run.trials.length);
  });
  await fc.assert(property, { seed: 1, numRuns: 30 });
});

test.each([
  [doubleSpec("x", 0, 100), "10", [8, 12]],
  [doubleSpec("x", 1e-6, 1, "logUniform"), "0.001", [0.0008, 0.0012]],
  [doubleSpec("x", -50, 50), "-10", [-12, -8]],
  [doubleSpec("x", -50, 50), "0", [-20, 20]],
  [doubleSpec("x", 0.9, 1), "0.95", [0.93, 0.97]],
  [intSpec("x", 1, 100), "2", [1, 3]],
  [intSpec("x", 1, 100), "50", [40, 60]],
  [listSpec("x", [16, 32, 64]), "64", [32, 64]],
])("nudging case %# gives its two neighbours", (spec, value, expected) => {
  const space = parseSpace([spec]);
  const point = space.read([{ name: "x", value }]);
  const nudged = (seed) => Number(space.write(explore(space, point, 0, new Random(seed)))[0].value);
  const values = new Set(Array.from({ length: 20 }, (_, seed) => nudged(seed)));
  expect([...values].sort((a, b) => a - b)).toEqual(expected.map((x) => expect.closeTo(x, 8)));
});

test("resample_probability is the share of values drawn anew", () => {
  const space = parseSpace([listSpec("x", ["a", "b"])]);
  const changed = Array.from(
    { length: 2000 },
    (_, i) => explore(space, Float64Array.of(0), 0.4, new Random(i))[0],
  );
  expect(changed.filter(Boolean).length / 2000).toBeCloseTo(0.4 / 2, 1);
});
