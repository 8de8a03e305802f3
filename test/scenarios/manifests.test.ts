import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { parseAllDocuments } from "yaml";
import { algorithms } from "../../algorithms/registry.js";
import { distinctCount, expectInSpace, spaceSize } from "../support/checks.js";
import { play, smoothObjective, unpair, wireExperiment } from "../support/katib.js";
import { testService } from "../support/service.js";
import { readShared, sharedPath, withShared } from "../support/shared.js";
import { beta } from "../support/wire.js";

withShared("manifests/katib", () => {
  const examples = readdirSync(sharedPath("manifests/katib"), { recursive: true })
    .filter((file) => file.endsWith(".yaml"))
    .flatMap((file) =>
      parseAllDocuments(readShared(`manifests/katib/${file}`)).map((document) => ({
        file,
        ...document.toJS(),
      })),
    )
    .filter(
      ({ kind, spec }) =>
        kind === "Experiment" && algorithms.some(({ name }) => name === spec.algorithm.algorithmName),
    );

  test.each(examples)("$file", async ({ spec }) => {
    const { algorithmName, algorithmSettings = [] } = spec.algorithm;
    const experiment = {
      parallelTrialCount: 3,
      ...spec,
      algorithm: algorithmName,
      settings: unpair(algorithmSettings),
    };
    const { send } = await testService(algorithmName);
    expect(
      (await send(beta.ValidateAlgorithmSettings, { experiment: wireExperiment(experiment) })).code,
    ).toBe("OK");
    const points = await play(experiment, send, smoothObjective(spec.parameters));
    // As in Katib, r_l overrides the range of Hyperband's resource parameter.
    for (const point of points) expectInSpace(spec.parameters, point, experiment.settings.resource_name);
    expect(distinctCount(points)).toBe(Math.min(spec.maxTrialCount, spaceSize(spec.parameters)));
  });
});
