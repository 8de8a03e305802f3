import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";

test("the example's population hands its checkpoints on through restarts", () => {
  const { status, stdout } = spawnSync(process.execPath, ["dist/population/index.js"], { encoding: "utf8" });
  expect(status).toBe(0);
  // A trial trains for one round, so any more are its ancestors'.
  expect(Number(/round (\d+)\), fixed/.exec(stdout)[1])).toBeGreaterThan(6);
});
