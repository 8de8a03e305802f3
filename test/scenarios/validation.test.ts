import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { algorithms } from "../../algorithms/registry.js";
import { startService } from "../support/service.js";
import { readShared, withShared } from "../support/shared.js";
import { beta } from "../support/wire.js";

withShared("cases/validation.json", () => {
  const { cases } = JSON.parse(readShared("cases/validation.json"));

  describe.each(algorithms)("$name", ({ name }) => {
    let service;
    beforeAll(async () => {
      service = await startService(name);
    });
    afterAll(() => service.kill());

    const own = cases.filter(
      ({ id, method, algorithm }) =>
        method === "ValidateAlgorithmSettings" && (algorithm === name || id.endsWith("unknown-algorithm")),
    );
    test.each(own)("$id", async ({ request, expected }) => {
      const { code } = await service.send(beta.ValidateAlgorithmSettings, request);
      expect({ ok: ["OK"], either: ["OK", "INVALID_ARGUMENT"] }[expected] ?? [expected]).toContain(code);
      // Some callers never validate.
      expect((await service.send(beta.GetSuggestions, { ...request, currentRequestNumber: 1 })).code).toBe(
        code,
      );
    });
  });
});
