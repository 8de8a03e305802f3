import { defineConfig } from "vitest/config";

export default defineConfig({
  test: { include: ["test/kubernetes/*.test.ts"], testTimeout: 30_000, hookTimeout: 90_000 },
});
