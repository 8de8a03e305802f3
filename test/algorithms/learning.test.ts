import { describe, expect, test } from "vitest";
import { algorithms } from "../../algorithms/registry.js";
import { usesBudget } from "../support/experiments.js";
import { double, int, list, play, pointsOf, suggestionRequest, wireTrial } from "../support/katib.js";
import { beta, inProcess } from "../support/wire.js";

const named = (name) => algorithms.find((algorithm) => algorithm.name === name);
const models = algorithms.filter((algorithm) => /tpe|bayes|auto/.test(algorithm.name));
const SEEDS = [1, 2, 3, 4, 5, 6, 7, 8];

async function geometricMean(measure) {
  let sum = 0;
  for (const seed of SEEDS) sum += Math.log((await measure(seed)) + 1e-4);
  return Math.exp(sum / SEEDS.length);
}

// Each function's least value is 0.
const mixedBowl = {
  name: "a mixed bowl",
  parameters: [
    double("lr", 1e-6, 1, { distribution: "logUniform" }),
    double("x", -1, 3),
    int("n", 1, 20),
    list("kind", ["a", "b", "c", "d"]),
  ],
  loss: ({ lr, x, n, kind }) =>
    (Math.log10(lr) + 2.3) ** 2 / 4 +
    (x - 0.4) ** 2 +
    (n - 13) ** 2 / 40 +
    { a: 0.7, b: 1, c: 0, d: 0.3 }[kind],
};
const branin = {
  name: "Branin's function",
  parameters: [double("x", -5, 10), double("y", 0, 15)],
  loss: ({ x, y }) =>
    (y - (5.1 * x * x) / (4 * Math.PI ** 2) + (5 * x) / Math.PI - 6) ** 2 +
    10 * (1 - 1 / (8 * Math.PI)) * Math.cos(x) +
    10 -
    0.397887,
};

function run(name, { parameters }, seed, finish, settings = {}) {
  const experiment = {
    algorithm: name,
    parameters,
    settings: { random_state: seed, ...settings },
    parallelTrialCount: 3,
    maxTrialCount: 50,
  };
  return play(experiment, inProcess(named(name)), finish);
}
const regret = (name, task, settings) =>
  geometricMean(async (seed) =>
    Math.min(...(await run(name, task, seed, task.loss, settings)).map(task.loss)),
  );

describe.each(models)("$name", (algorithm) => {
  const { name } = algorithm;

  test.each([mixedBowl, branin])("has under a third of random search's regret on $name", async (task) => {
    expect(await regret(name, task)).toBeLessThan((await regret("random", task)) / 3);
  });

  test.each([{ condition: "FAILED" }, { value: "NaN" }, { hidden: true }])(
    "steers away from a region that gives %j",
    async (failure) => {
      // The slope leads into the failing half, where random search would put half its trials.
      const task = { parameters: [double("x", 0, 1), double("y", 0, 1)] };
      let failed = 0;
      for (const seed of SEEDS) {
        const points = await run(name, task, seed, ({ x, y }) =>
          x > 0.5 ? failure : (x - 0.6) ** 2 + (y - 0.3) ** 2,
        );
        failed += points.slice(20).filter(({ x }) => x > 0.5).length;
      }
      expect(failed / (30 * SEEDS.length)).toBeLessThan(0.35);
    },
  );

  test("spreads its points over a plateau", async () => {
    const task = { parameters: [double("lr", 1e-6, 1, { distribution: "logUniform" })] };
    for (const seed of SEEDS) {
      const low = (await run(name, task, seed, () => 1)).filter(({ lr }) => lr < 1e-3);
      expect(Math.abs(low.length / 50 - 0.5)).toBeLessThan(0.25);
    }
  });

  test("keeps away from running trials", async () => {
    const nearest = (withRunning) =>
      geometricMean(async (seed) => {
        const done = (await run("random", branin, seed, branin.loss))
          .slice(0, 14)
          .map((point) => wireTrial(point, "SUCCEEDED", branin.loss(point)));
        const experiment = {
          algorithm: name,
          parameters: branin.parameters,
          settings: { random_state: seed },
        };
        const ask = (trials, count, issued) =>
          pointsOf(
            inProcess(algorithm)(beta.GetSuggestions, suggestionRequest(experiment, trials, count, issued))
              .reply,
          );
        const running = ask(done, 4, 14);
        const listed = withRunning ? running.map((point) => wireTrial(point, "RUNNING")) : [];
        const gaps = [18, 19, 20, 21].map((issued) => {
          const [next] = ask([...done, ...listed], 1, issued);
          return Math.min(...running.map(({ x, y }) => Math.hypot(x - next.x, y - next.y)));
        });
        return gaps.reduce((sum, gap) => sum + gap) / gaps.length;
      });
    expect(await nearest(true)).toBeGreaterThan(1.2 * (await nearest(false)));
  });
});

test.each([
  ["tpe", { gamma: 0.6 }],
  ["tpe", { prior_weight: 5 }],
  ["tpe", { n_EI_candidates: 8 }],
  ["tpe", { n_ei_candidates: 8 }],
  ["multivariate-tpe", { n_ei_candidates: 8 }],
  ["multivariate-tpe", { n_startup_trials: 0 }],
  ["bayesianoptimization", { n_initial_points: 0 }],
  ["bayesianoptimization", { acq_func: "LCB" }],
  ["bayesianoptimization", { acq_func: "PI" }],
  ["bayesianoptimization", { acq_optimizer: "sampling" }],
])("%s honours %j, and still learns", async (name, settings) => {
  expect(await run(name, mixedBowl, 1, mixedBowl.loss, settings)).not.toEqual(
    await run(name, mixedBowl, 1, mixedBowl.loss),
  );
  expect(await regret(name, mixedBowl, settings)).toBeLessThan((await regret("random", mixedBowl)) / 2);
});

test.each([
  ["tpe", "n_startup_trials"],
  ["bayesianoptimization", "n_initial_points"],
])("%s ignores results for exactly its %s", async (name, setting) => {
  const [down, up] = await Promise.all(
    [1, -1].map((sign) => run(name, branin, 1, (point) => sign * branin.loss(point), { [setting]: 20 })),
  );
  expect(down.findIndex((point, i) => point.x !== up[i].x || point.y !== up[i].y)).toBe(20);
});

test.each(algorithms.filter(usesBudget))(
  "$name has under half of random search's regret at equal total budget",
  async (algorithm) => {
    const BUDGET = 20 * 27;
    // A short training is worse, and ranks points only roughly as a full one does.
    const curve = (point) =>
      mixedBowl.loss(point) + (1 / point.epochs - 1 / 27) * (1 + 0.3 * Math.sin(9 * point.x));
    const halving = await geometricMean(async (seed) => {
      const parameters = [...mixedBowl.parameters, int("epochs", 1, 27)];
      const settings = { random_state: seed, resource_name: "epochs", r_l: 27 };
      const points = await play(
        { algorithm: algorithm.name, parameters, settings, parallelTrialCount: 3, maxTrialCount: 300 },
        inProcess(algorithm),
        curve,
      );
      let spent = 0;
      const affordable = points.filter(({ epochs }) => {
        spent += Number(epochs);
        return spent <= BUDGET;
      });
      return Math.min(...affordable.map(curve));
    });
    const plain = await geometricMean(async (seed) =>
      Math.min(...(await run("random", mixedBowl, seed, mixedBowl.loss)).slice(0, 20).map(mixedBowl.loss)),
    );
    expect(halving).toBeLessThan(plain / 2);
  },
);
