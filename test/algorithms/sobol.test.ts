import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { limits } from "../../algorithms/limits.js";
import { sobol } from "../../algorithms/sobol/index.js";
import { coordinate, sobolAxes } from "../../algorithms/sobol/sequence.js";
import { double, play, suggestionRequest } from "../support/katib.js";
import { beta, inProcess } from "../support/wire.js";

const parameters = ["x", "y", "z"].map((name) => double(name, 0, 1));
const experiment = { algorithm: "sobol", parameters, settings: { random_state: 3 }, maxTrialCount: 64 };

test("unscrambled, it is SciPy's sequence in every dimension that a space may have", () => {
  const { points } = JSON.parse(readFileSync("test/fixtures/sobol.json", "utf8"));
  const axes = sobolAxes(limits.parameters);
  expect(points.length).toBeGreaterThan(20);
  for (const point of points) {
    const words = axes.map((axis) => coordinate(axis, point.index) * 2 ** 32);
    const sha256 = createHash("sha256").update(words.join()).digest("hex");
    expect({ index: point.index, first: words.slice(0, 4), sha256 }).toEqual(point);
  }
});

test("scrambled, 64 points fill every cell of each 64-cell grid of the first two parameters", async () => {
  const points = await play({ ...experiment, parallelTrialCount: 5 }, inProcess(sobol), () => 1);
  for (const columns of [1, 2, 4, 8, 16, 32, 64]) {
    const cells = points.map(({ x, y }) => `${Math.floor(x * columns)} ${Math.floor((y * 64) / columns)}`);
    expect(new Set(cells).size).toBe(64);
  }
  // A shift alone would leave all points at one offset within their cells.
  expect(new Set(points.map(({ z }) => (z * 64) % 1)).size).toBe(64);
});

test("skips an unknown setting with a warning", () => {
  const request = suggestionRequest({ ...experiment, settings: { skip: 1 } }, [], 1);
  expect(inProcess(sobol)(beta.GetSuggestions, request)).toMatchObject({
    code: "OK",
    warnings: [expect.stringContaining("algorithmSettings.skip")],
  });
});

test.each(["services/sobol", "cli"])("the bundle %s carries Joe and Kuo's notice", (folder) => {
  expect(readFileSync(`dist/${folder}/THIRD-PARTY-NOTICES.txt`, "utf8")).toContain(
    readFileSync("algorithms/sobol/NOTICE", "utf8").trim(),
  );
});
