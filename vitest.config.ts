import { defineConfig } from "vitest/config";

export default defineConfig({
  // test/kubernetes needs programs that its own script installs.
  test: {
    include: ["test/**/*.test.ts"],
    exclude: ["test/kubernetes/**"],
    testTimeout: 180_000,
    hookTimeout: 60_000,
    maxWorkers: 2,
  },
});
