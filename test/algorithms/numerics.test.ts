import { dot, inv, lup, multiply } from "mathjs";
import { describe, expect, test } from "vitest";
import {
  expectedImprovement,
  lowerConfidenceBound,
  probabilityOfImprovement,
} from "../../algorithms/gaussian-process/acquisition.js";
import { fitHyperparameters } from "../../algorithms/gaussian-process/fit.js";
import { fromLogs, Likelihood } from "../../algorithms/gaussian-process/likelihood.js";
import { Posterior } from "../../algorithms/gaussian-process/posterior.js";
import { minimize } from "../../algorithms/numerics/lbfgs.js";
import { logImprovement, normalLogCdf } from "../../algorithms/numerics/normal.js";
import { withScratch } from "../../algorithms/numerics/wasm/scratch.js";
import { Random } from "../../algorithms/sampling/random.js";
import { parseSpace } from "../../algorithms/space/space.js";
import { doubleSpec, listSpec } from "../../algorithms/space/specs.js";
import { Parzen } from "../../algorithms/tpe/parzen.js";

const slope = (f, x, i, h = 1e-5) => (f(x.with(i, x[i] + h)) - f(x.with(i, x[i] - h))) / (2 * h);

// Sizes on both sides of the kernels' pairs and panels.
describe.each([1, 2, 15, 16, 17, 35])("the compiled kernels, with %i points", (size) => {
  const random = new Random("kernels", size);
  const draw = () => Float64Array.of(random.uniform(), random.uniform(), random.below(4));
  const positions = Array.from({ length: size }, draw);
  const targets = Float64Array.from(positions, () => random.normal());
  const logs = Float64Array.of(-0.3, -1, -3, 2, 0.5, -0.7);
  const hyperparameters = fromLogs(logs);
  const { joint, additive, noise, weights } = hyperparameters;

  function covariance(a, b) {
    const terms = [...weights].map(
      (weight, i) => weight * (i === 2 ? Number(a[i] !== b[i]) : (a[i] - b[i]) ** 2),
    );
    const u = Math.sqrt(5 * terms.reduce((sum, term) => sum + term));
    return (
      joint * (1 + u + (u * u) / 3) * Math.exp(-u) +
      (additive * terms.reduce((sum, term) => sum + 1 / (1 + term), 0)) / 3
    );
  }
  const matrix = positions.map((a, i) => positions.map((b, j) => covariance(a, b) + (i === j ? noise : 0)));
  const logDeterminant = lup(matrix).U.reduce((sum, row, i) => sum + Math.log(Math.abs(row[i])), 0);
  const inverse = inv(matrix);
  const through = (a, b) => dot([...a], multiply(inverse, [...b]));

  test("give the likelihood and its gradient", () =>
    withScratch(() => {
      const likelihood = new Likelihood({ positions, targets });
      const gradient = new Float64Array(6);
      expect(likelihood.cost(logs, gradient)).toBeCloseTo(
        0.5 * (through(targets, targets) + logDeterminant),
        7,
      );
      for (let i = 0; i < 6; i++)
        expect(gradient[i]).toBeCloseTo(
          slope((x) => likelihood.cost(x, new Float64Array(6)), logs, i),
          4,
        );
    }));

  test.each([size, Math.ceil(size / 2)])(
    "give the posterior and its gradient, from %i points at once and the rest one by one",
    (first) =>
      withScratch(() => {
        const posterior = new Posterior(
          { positions: positions.slice(0, first), targets: targets.slice(0, first) },
          hyperparameters,
          size - first,
        );
        for (let j = first; j < size; j++) posterior.observe(positions[j], () => targets[j]);
        const queries = Array.from({ length: 37 }, draw);
        const means = posterior.scoreAll(queries, (mean) => mean);
        const stdDevs = posterior.scoreAll(queries, (_, stdDev) => stdDev);
        const blend = (x) => (({ mean, stdDev }) => 2 * mean - 3 * stdDev ** 2)(posterior.predict(x));
        for (const [q, query] of queries.entries()) {
          const cross = positions.map((position) => covariance(position, query));
          const variance = joint + additive - through(cross, cross);
          expect(means[q]).toBeCloseTo(through(cross, targets), 8);
          expect(stdDevs[q] ** 2).toBeCloseTo(variance, 8);
          expect(blend(query)).toBeCloseTo(2 * means[q] - 3 * variance, 8);
          const gradient = posterior.gradient(2, -3).slice();
          for (const i of [0, 1]) expect(gradient[i]).toBeCloseTo(slope(blend, query, i), 4);
        }
      }),
  );

  test("give the Parzen density", () =>
    withScratch(() => {
      const space = parseSpace([
        doubleSpec("a", 0, 1),
        doubleSpec("b", 0, 1),
        listSpec("c", ["w", "x", "y", "z"]),
      ]);
      const parzen = new Parzen(space, {
        widths: Float64Array.of(0.2, 0.05, 0.3),
        priorWeight: 0.5,
        capacity: size,
      });
      for (const [j, position] of positions.entries()) parzen.add(position, j + 1);
      const bell = (gap, width) => Math.exp(-0.5 * (gap / width) ** 2) / (width * Math.sqrt(2 * Math.PI));
      for (const x of Array.from({ length: 10 }, draw)) {
        const mass = positions.reduce(
          (sum, c, j) =>
            sum +
            (j + 1) *
              bell(x[0] - c[0], 0.2) *
              bell(x[1] - c[1], 0.05) *
              (0.3 / 4 + (x[2] === c[2] ? 0.7 : 0)),
          0.5 / 4,
        );
        expect(parzen.logDensity(x)).toBeCloseTo(Math.log(mass / (0.5 + (size * (size + 1)) / 2)), 9);
      }
    }));
});

test("the fit finds which parameter matters, and how noisy the results are", () => {
  const space = parseSpace([doubleSpec("used", 0, 1), doubleSpec("idle", 0, 1)]);
  const random = new Random("fit");
  const positions = Array.from({ length: 80 }, () => Float64Array.of(random.uniform(), random.uniform()));
  const fit = (stdDev) =>
    fitHyperparameters(space, {
      positions,
      targets: Float64Array.from(positions, ([x]) => Math.sin(9 * x) + stdDev * random.normal()),
    });
  const [clean, noisy] = [fit(0), fit(0.3)];
  expect(clean.weights[0]).toBeGreaterThan(30 * clean.weights[1]);
  expect(clean.noise).toBeLessThan(1e-3);
  expect(Math.sqrt(noisy.noise)).toBeCloseTo(0.3, 1);
});

test.each([expectedImprovement, probabilityOfImprovement, lowerConfidenceBound])(
  "%o has the slopes of its score",
  (make) => {
    const { score, slopes } = make(0.2);
    for (const at of [
      [0, 1],
      [3, 0.4],
      [12, 0.3],
    ]) {
      const { byMean, byStdDev } = slopes(...at);
      expect(byMean / slope((x) => score(...x), at, 0)).toBeCloseTo(1, 5);
      expect(byStdDev / slope((x) => score(...x), at, 1)).toBeCloseTo(1, 5);
    }
  },
);

test.each([normalLogCdf, logImprovement])("%o has no jump where its tail series takes over", (f) => {
  expect(f(-25)).toBeCloseTo(f(-25 + 1e-10), 7);
  expect(f(-1e6) / -5e11).toBeCloseTo(1, 9);
});

test.each([
  [2, [1, 1]],
  [0.5, [0.5, 0.25]],
])("L-BFGS minimises Rosenbrock's function with x at most %d", (most, optimum) => {
  const { x } = minimize({
    evaluate([a, b], gradient) {
      gradient.set([-2 * (1 - a) - 400 * a * (b - a * a), 200 * (b - a * a)]);
      return (1 - a) ** 2 + 100 * (b - a * a) ** 2;
    },
    start: Float64Array.of(-0.5, 1.5),
    lower: Float64Array.of(-2, -2),
    upper: Float64Array.of(most, 2),
    maxEvaluations: 1000,
    tolerance: 1e-14,
    firstStep: 0.1,
  });
  expect([...x]).toEqual(optimum.map((value) => expect.closeTo(value, 4)));
});
