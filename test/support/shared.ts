import { existsSync, readFileSync } from "node:fs";
import { resolve } from "node:path";
import { test } from "vitest";

/** Reference material that is kept beside the checkout, not in it. */
export const sharedPath = (path) => resolve("../shared", path);

export const readShared = (path) => readFileSync(sharedPath(path), "utf8");

/** Declares the tests, or one skipped test that says why there are none. */
export function withShared(path, declare) {
  if (existsSync(sharedPath(path))) return declare();
  console.warn(`Skipped: ../shared/${path} is absent`);
  test.skip(`../shared/${path} is absent`, () => {});
}
