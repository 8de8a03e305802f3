import { expect, test } from "vitest";
import { parse } from "yaml";
import { endedTrial, medianstopService, standInDatabase, stopping } from "../support/early-stopping.js";
import { readShared, withShared } from "../support/shared.js";

withShared("cases/validation.json", () => {
  const cases = JSON.parse(readShared("cases/validation.json")).cases.filter(
    ({ method }) => method === "ValidateEarlyStoppingSettings",
  );
  test.each(cases)("$id", async ({ request, expected }) => {
    const { send } = await medianstopService();
    const code = expected === "ok" ? "OK" : expected;
    expect((await send(stopping.ValidateEarlyStoppingSettings, request)).code).toBe(code);
    // Katib does not validate again after a restart.
    const spec = { ...request, objective: { type: "MINIMIZE", objectiveMetricName: "loss" } };
    const dbManagerAddress = (await standInDatabase({})).address;
    expect(
      (await send(stopping.GetEarlyStoppingRules, { experiment: { spec }, dbManagerAddress })).code,
    ).toBe(code);
  });
});

/** As Katib's collector does: the best value so far is compared once, at the rule's step. */
function isStopped(values, { value, comparison, startStep }, type) {
  const best = Math[type === "maximize" ? "max" : "min"](...values.slice(0, startStep));
  return comparison === "LESS" ? best < Number(value) : best > Number(value);
}

withShared("manifests/katib/early-stopping", () => {
  test.each(["median-stop.yaml", "median-stop-with-json-format.yaml"])(
    "%s stops the weak trials, through restarts",
    async (file) => {
      const { metadata, spec } = parse(readShared(`manifests/katib/early-stopping/${file}`));
      const { objective, earlyStopping, maxTrialCount } = spec;
      const experiment = {
        name: metadata.name,
        spec: { earlyStopping, objective: { ...objective, type: objective.type.toUpperCase() } },
      };
      const logs = {};
      const dbManagerAddress = (await standInDatabase(logs)).address;
      let service = await medianstopService();
      expect((await service.send(stopping.ValidateEarlyStoppingSettings, { earlyStopping })).code).toBe("OK");

      // The first trial has no rule to meet. A mean would follow its error, and stop none of the others.
      const errors = [900, 20, 10, 50, 12, 60, 14, 70, 8, 40, 9, 45, 7, 30, 6].slice(0, maxTrialCount);
      const trials = [];
      for (const [i, error] of errors.entries()) {
        if (i % 6 === 5) {
          await service.kill();
          service = await medianstopService();
        }
        const { reply } = await service.send(stopping.GetEarlyStoppingRules, {
          experiment,
          trials,
          dbManagerAddress,
        });
        const values = [0, 1, 2].map((step) => (objective.type === "maximize" ? step - error : error - step));
        const stopped = reply.earlyStoppingRules.some((rule) => isStopped(values, rule, objective.type));
        logs[`t${i}`] = { other: [0], [objective.objectiveMetricName]: values };
        trials.push(endedTrial(`t${i}`, stopped ? "EARLYSTOPPED" : "SUCCEEDED"));
      }
      expect(errors.filter((_, i) => trials[i].status.condition === "EARLYSTOPPED")).toEqual([
        50, 60, 70, 40, 45, 30,
      ]);
    },
  );
});
