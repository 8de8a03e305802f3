import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { algorithms } from "../../algorithms/registry.js";
import { distinctCount, expectInSpace, spaceSize } from "../support/checks.js";
import {
  anyParameters,
  anyResult,
  experimentFor,
  isPopulation,
  mixedParameters,
  usesBudget,
} from "../support/experiments.js";
import {
  double,
  int,
  list,
  play,
  pointsOf,
  smoothObjective,
  suggestionRequest,
  unpair,
  wireTrial,
} from "../support/katib.js";
import { restarting, testService } from "../support/service.js";
import { beta, inProcess } from "../support/wire.js";

const anyRun = fc.record({
  parameters: anyParameters,
  type: fc.constantFrom("minimize", "maximize"),
  parallelTrialCount: fc.integer({ min: 1, max: 6 }),
  burst: fc.integer({ min: 1, max: 3 }),
  results: fc.array(anyResult, { minLength: 24, maxLength: 24 }),
});

describe.each(algorithms)("$name", (algorithm) => {
  function playRun({ parameters, type, parallelTrialCount, burst, results }, send) {
    const experiment = experimentFor(algorithm, parameters, { objective: { type }, parallelTrialCount });
    const size =
      spaceSize(experiment.parameters.slice(0, parameters.length)) * (usesBudget(algorithm) ? 3 : 1);
    experiment.maxTrialCount = algorithm.name === "grid" ? Math.min(size, results.length) : results.length;
    return play(experiment, send, (_, ordinal) => results[ordinal - 1], { burst }).then((points) => ({
      experiment,
      points,
      size,
    }));
  }
  const mixed = experimentFor(algorithm, mixedParameters, { parallelTrialCount: 3, maxTrialCount: 18 });
  const objective = smoothObjective(mixedParameters);

  test("gives the count asked for, inside the space, and no repeat while an untried point remains", async () => {
    const property = fc.asyncProperty(anyRun, async (run) => {
      const { experiment, points, size } = await playRun(run, inProcess(algorithm));
      for (const point of points) expectInSpace(experiment.parameters, point);
      // A member that trains on keeps its point, so a population promises this of its first points only.
      const fresh = Math.min(size, isPopulation(algorithm) ? experiment.settings.n_population : Infinity);
      expect(distinctCount(points.slice(0, fresh))).toBe(Math.min(fresh, points.length));
    });
    await fc.assert(property, { seed: 1, numRuns: 60 });
  });

  test("gives the same reply with no cache, and with the trials shuffled and renamed", async () => {
    const property = fc.asyncProperty(anyRun, fc.infiniteStream(fc.nat()), async (run, keys) => {
      const warm = inProcess(algorithm);
      await playRun(run, (method, request) => {
        const answer = warm(method, request);
        const trials = request.trials
          .map((trial) => ({ trial, name: `other-${keys.next().value}` }))
          .sort((a, b) => a.name.localeCompare(b.name))
          // A population's names carry its lineage, so its trials are only shuffled.
          .map(({ trial, name }) => (isPopulation(algorithm) ? trial : { ...trial, name }));
        expect(inProcess(algorithm)(method, { ...request, trials }).reply).toEqual(answer.reply);
        return answer;
      });
    });
    await fc.assert(property, { seed: 2, numRuns: 20 });
  });

  test("gives the same replies when its process is killed before each call", async () => {
    const steady = await testService(algorithm.name);
    const fresh = restarting(algorithm.name);
    const send = async (method, request) => {
      const answer = await steady.send(method, request);
      expect(await fresh(method, { ...request, trials: request.trials.toReversed() })).toEqual(answer);
      return answer;
    };
    await play(
      mixed,
      send,
      (point, ordinal) => (ordinal % 5 === 0 ? { condition: "FAILED" } : objective(point)),
      { burst: 2 },
    );
  });

  test("treats maximising as minimising the negative", async () => {
    const maximized = await play(
      { ...mixed, objective: { type: "maximize" } },
      inProcess(algorithm),
      (point) => -objective(point),
    );
    expect(maximized).toEqual(await play(mixed, inProcess(algorithm), objective));
  });

  test("explores anew with another seed, and reads all 64 bits of one", async () => {
    const run = (seed) =>
      play(
        { ...mixed, settings: { ...mixed.settings, random_state: seed } },
        inProcess(algorithm),
        objective,
      );
    expect(await run("9223372036854775807")).not.toEqual(await run("9223372036854775806"));
  });

  test.skipIf(algorithm.name === "grid")(
    "stores the seed that it draws, which then repeats the reply",
    () => {
      const { random_state: _, ...settings } = mixed.settings;
      const ask = (more) =>
        inProcess(algorithm)(
          beta.GetSuggestions,
          suggestionRequest({ ...mixed, settings: { ...settings, ...more } }, [], 3),
        ).reply;
      const first = ask({});
      expect(pointsOf(ask({}))).not.toEqual(pointsOf(first));
      expect(pointsOf(ask({ random_state: unpair(first.algorithm.algorithmSettings).random_state }))).toEqual(
        pointsOf(first),
      );
    },
  );

  test("skips foreign and malformed trials with a warning, and with no effect on the reply", async () => {
    const send = inProcess(algorithm);
    const names = [];
    const noteNames = (method, request) => {
      const answer = send(method, request);
      names.push(...answer.reply.parameterAssignments.map(({ trialName }) => trialName));
      return answer;
    };
    const points = await play(mixed, noteNames, objective);
    const trials = points.map((point, i) => ({
      ...wireTrial(point, "SUCCEEDED", objective(point)),
      ...(names[i] && { name: names[i] }),
    }));
    const { lr: _, ...partial } = points[0];
    const strangers = [
      wireTrial(partial, "SUCCEEDED", -9),
      wireTrial({ ...points[0], extra: 1 }, "SUCCEEDED", -9),
      wireTrial({ ...points[0], lr: "fast" }, "SUCCEEDED", -9),
      wireTrial({ ...points[0], layers: 9 }, "SUCCEEDED", -9),
      wireTrial({ ...points[0], optimizer: "lion" }, "SUCCEEDED", -9),
      wireTrial(points[0], "SUCCEEDED", -9, "accuracy"),
      {},
    ];
    const ask = (listed) =>
      inProcess(algorithm)(
        beta.GetSuggestions,
        suggestionRequest({ ...mixed, maxTrialCount: 0 }, listed, 2, 18),
      );
    const { reply, warnings } = ask([...strangers, ...trials]);
    expect(reply).toEqual(ask(trials).reply);
    expect(warnings).toEqual([expect.stringMatching(/Skipped 7 .*does not assign "lr"/)]);
  });

  test("does not offer again the point of a trial that ended and was then deleted", async () => {
    const experiment = experimentFor(algorithm, [int("n", 1, 15)], { maxTrialCount: 15 });
    // Only a population's first generation has new points.
    if (isPopulation(algorithm)) experiment.settings.n_population = 15;
    const send = inProcess(algorithm);
    const points = await play(
      experiment,
      (method, request) => send(method, { ...request, trials: request.trials.slice(-3) }),
      ({ n }) => Number(n),
    );
    expect(distinctCount(points)).toBe(15);
  });

  test("keeps serving a space that is used up, and says why points repeat", () => {
    const experiment = experimentFor(algorithm, [list("a", ["x", "y"])]);
    const { reply, warnings } = inProcess(algorithm)(
      beta.GetSuggestions,
      suggestionRequest(experiment, [], 9),
    );
    expect(pointsOf(reply)).toHaveLength(9);
    expect(distinctCount(pointsOf(reply))).toBe(usesBudget(algorithm) ? 6 : 2);
    expect(warnings).toEqual([expect.stringContaining("now repeat")]);
  });

  test.skipIf(algorithm.name === "grid").each([
    ["uniform", Number, 1 / Math.sqrt(12)],
    ["logUniform", Math.log, 1 / Math.sqrt(12)],
    ["normal", Number, 1 / 6],
    ["logNormal", Math.log, 1 / 6],
  ])("starts from the %s distribution", (distribution, scale, stdDev) => {
    const parameters = [double("x", 10, 10_000, { distribution }), int("n", 10, 10_000, { distribution })];
    const { reply } = inProcess(algorithm)(
      beta.GetSuggestions,
      suggestionRequest(experimentFor(algorithm, parameters), [], 2000),
    );
    for (const name of ["x", "n"]) {
      const offsets = pointsOf(reply).map(
        (point) => (scale(point[name]) - scale(10)) / (scale(10_000) - scale(10)) - 0.5,
      );
      expect(Math.abs(offsets.reduce((sum, offset) => sum + offset) / 2000)).toBeLessThan(0.025);
      // CMA-ES starts from a bell on the distribution's scale, whatever its shape.
      const expected = algorithm.name === "cmaes" ? 1 / 6 : stdDev;
      expect(Math.abs(Math.hypot(...offsets) / Math.sqrt(2000) - expected)).toBeLessThan(0.015);
    }
  });

  test.each([
    [1000, 60, 1000],
    [4, 100_000, 10],
    [4, 100, 10_000],
  ])("serves %i parameters, %i trials and %i suggestions in one call", (dimensions, size, count) => {
    const parameters = Array.from({ length: dimensions - (usesBudget(algorithm) ? 1 : 0) }, (_, i) =>
      int(`p${i}`, 0, 999),
    );
    const experiment = experimentFor(algorithm, parameters);
    const first = (n) =>
      pointsOf(inProcess(algorithm)(beta.GetSuggestions, suggestionRequest(experiment, [], n)).reply);
    const seen = first(Math.min(size, 5000));
    const trials = Array.from({ length: size }, (_, i) =>
      wireTrial(seen[i % seen.length], "SUCCEEDED", Math.sin(i)),
    );
    const { code, reply } = inProcess(algorithm)(
      beta.GetSuggestions,
      suggestionRequest(experiment, trials, count),
    );
    expect(code).toBe("OK");
    expect(distinctCount([...seen, ...pointsOf(reply)])).toBe(seen.length + count);
  });
});
