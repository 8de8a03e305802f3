import { expect, test } from "vitest";
import { algorithms } from "../../algorithms/registry.js";
import { distinctCount, expectInSpace } from "../support/checks.js";
import { play, smoothObjective, wireExperiment } from "../support/katib.js";
import { restarting, testService } from "../support/service.js";
import { readShared, withShared } from "../support/shared.js";
import { beta } from "../support/wire.js";

const faults = {
  "restart-every-call": () => undefined,
  "fail-every-3rd": (n) => (n % 3 === 0 ? { condition: "FAILED" } : undefined),
  "early-stop-every-3rd": (n, value) => (n % 3 === 0 ? { condition: "EARLYSTOPPED", value } : undefined),
  "nan-every-4th": (n) => (n % 4 === 0 ? { value: "NaN" } : undefined),
  "unavailable-every-4th": (n) => (n % 4 === 0 ? { value: "unavailable" } : undefined),
  "drop-every-5th": (n) => (n % 5 === 0 ? { hidden: true } : undefined),
  "constant-objective": () => 1,
  "huge-objective": (_, value) => value * 1e32,
};

const inSpace = ({ scenario, points }) => {
  for (const point of points) expectInSpace(scenario.parameters, point);
};
const expectations = {
  // Validation and `play` check these two for every valid scenario.
  valid: null,
  completes: null,
  "in-bounds": inSpace,
  "on-step": inSpace,
  "integers-plain": inSpace,
  "no-duplicates": ({ points }) => expect(distinctCount(points)).toBe(points.length),
  "covers-all": ({ points }, size) => expect(distinctCount(points)).toBe(Number(size)),
  "same-seed-same-output": async ({ points, run }) => expect(await run()).toEqual(points),
  "log-spread": ({ scenario, points }) => {
    for (const { name, feasibleSpace } of scenario.parameters.filter(
      (p) => p.feasibleSpace.distribution === "logUniform",
    )) {
      const share =
        points.filter((point) => point[name] ** 2 < feasibleSpace.min * feasibleSpace.max).length /
        points.length;
      expect(Math.abs(share - 0.5)).toBeLessThanOrEqual(0.35);
    }
  },
};

withShared("cases/reports.json", () => {
  const served = JSON.parse(readShared("cases/reports.json")).filter(({ algorithm }) =>
    algorithms.some(({ name }) => name === algorithm),
  );

  test.each(served)("$id", async (scenario) => {
    const names = scenario.faults ?? [];
    const send = names.includes("restart-every-call")
      ? restarting(scenario.algorithm)
      : (await testService(scenario.algorithm)).send;
    const validation = await send(beta.ValidateAlgorithmSettings, { experiment: wireExperiment(scenario) });
    expect(validation.code).toBe(scenario.expect.includes("invalid") ? "INVALID_ARGUMENT" : "OK");
    if (validation.code !== "OK") return;

    const objective = smoothObjective(scenario.parameters);
    const finish = (point, ordinal) =>
      names.map((name) => faults[name](ordinal, objective(point))).find(Boolean) ?? objective(point);
    const run = () => play(scenario, send, finish);
    const points = await run();
    for (const expectation of scenario.expect) {
      const [name, argument] = expectation.split(":");
      if (expectations[name] !== null) await expectations[name]({ scenario, points, run }, argument);
    }
  });
});
