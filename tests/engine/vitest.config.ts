import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["tests/engine/*.test.ts"],
    maxWorkers: 2,
    testTimeout: 60_000,
    hookTimeout: 300_000,
  },
});
