import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { distinctCount, expectInSpace } from "../support/checks.js";
import { play, smoothObjective, unpair } from "../support/katib.js";
import { testService } from "../support/service.js";

test.each(readdirSync("examples/experiments"))("the example %s plays through", async (file) => {
  const { spec } = parse(readFileSync(`examples/experiments/${file}`, "utf8"));
  const { algorithmName: algorithm, algorithmSettings = [] } = spec.algorithm;
  const further = spec.objective.additionalMetricNames ?? [];
  const { send } = await testService(algorithm);
  const points = await play({ ...spec, algorithm, settings: unpair(algorithmSettings) }, send, (point) => {
    const value = smoothObjective(spec.parameters)(point);
    return { value, metrics: Object.fromEntries(further.map((name) => [name, 1 / (0.1 + value)])) };
  });
  for (const point of points) expectInSpace(spec.parameters, point);
  expect(distinctCount(points)).toBe(spec.maxTrialCount);
});
