// Test functions. Each is 0 at its optimum and positive elsewhere. Those that take `z` have the optimum at
// z = 0, and each z spans an interval of width 1. Those that take `x` live on the unit cube.
const { PI, E, cos, sin, exp, sqrt } = Math;

export type Shape = (z: readonly number[]) => number;

const sum = (values: readonly number[], term: (value: number, i: number) => number): number =>
  values.reduce((total, value, i) => total + term(value, i), 0);

/** A bowl whose last parameter matters `ratio` times less than its first. */
export const bowl =
  (ratio: number): Shape =>
  (z) =>
    sum(z, (v, i) => v * v * ratio ** (-i / (z.length - 1)));

/** Schwefel's problem 1.2: a valley that follows no axis. */
export const ridge: Shape = (z) => sum(z, (_, i) => sum(z.slice(0, i + 1), (v) => v) ** 2);

/** A basin in a plateau, as when most settings do not train at all. */
export const basin: Shape = (z) => 1 - 1 / (1 + (12 * bowl(10)(z)) ** 1.5);

export const rosenbrock: Shape = (z) =>
  sum(z.slice(1), (next, i) => 100 * (4 * next + 1 - (4 * z[i] + 1) ** 2) ** 2 + (4 * z[i]) ** 2);

export const ackley: Shape = (z) =>
  20 +
  E -
  20 * exp(-0.2 * sqrt(sum(z, (v) => (30 * v) ** 2) / z.length)) -
  exp(sum(z, (v) => cos(60 * PI * v)) / z.length);

export const rastrigin: Shape = (z) => sum(z, (v) => (10.24 * v) ** 2 + 10 - 10 * cos(20.48 * PI * v));

export const levy: Shape = (z) => {
  const w = z.map((v) => 1 + 5 * v);
  const ripple = (v: number, i: number): number =>
    i < w.length - 1 ? 10 * sin(PI * v + 1) ** 2 : sin(2 * PI * v) ** 2;
  return sin(PI * w[0]) ** 2 + sum(w, (v, i) => (v - 1) ** 2 * (1 + ripple(v, i)));
};

export const styblinskiTang: Shape = (x) =>
  sum(
    x.map((v) => 10 * v - 5),
    (v) => (v ** 4 - 16 * v * v + 5 * v) / 2 + 39.16616570377142,
  );

export const branin: Shape = (x) => {
  const [a, b] = [15 * x[0] - 5, 15 * x[1]];
  return (b - (5.1 * a * a) / (4 * PI * PI) + (5 * a) / PI - 6) ** 2 + 10 * (1 - 1 / (8 * PI)) * (cos(a) + 1);
};

const HARTMANN_WELLS = [
  { depth: 1, scales: [10, 3, 17, 3.5, 1.7, 8], centre: [0.1312, 0.1696, 0.5569, 0.0124, 0.8283, 0.5886] },
  {
    depth: 1.2,
    scales: [0.05, 10, 17, 0.1, 8, 14],
    centre: [0.2329, 0.4135, 0.8307, 0.3736, 0.1004, 0.9991],
  },
  { depth: 3, scales: [3, 3.5, 1.7, 10, 17, 8], centre: [0.2348, 0.1451, 0.3522, 0.2883, 0.3047, 0.665] },
  {
    depth: 3.2,
    scales: [17, 8, 0.05, 10, 0.1, 14],
    centre: [0.4047, 0.8828, 0.8732, 0.5743, 0.1091, 0.0381],
  },
];

export const hartmann: Shape = (x) =>
  HARTMANN_WELLS.reduce(
    (value, { depth, scales, centre }) =>
      value - depth * exp(-sum(x, (v, i) => scales[i] * (v - centre[i]) ** 2)),
    3.32236801141552,
  );

/** Every other parameter is best at an end of its range, and costs in proportion to its distance from there. */
export const ramp: Shape = (x) => sum(x, (v, i) => (i % 2 === 0 ? v : 3 * (v - 0.3) ** 2) / (1 + i / 4));

/** Each parameter costs something when it is off, and each pair of neighbours more when both are. */
export const chain: Shape = (z) => sum(z, (v, i) => (v * v + Math.abs(v * (z[i + 1] ?? 0))) / (1 + i / 2));
