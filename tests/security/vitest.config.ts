import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["tests/security/**/*.test.ts"],
    globalSetup: "tests/security/support/cluster.ts",
    maxWorkers: 2,
    testTimeout: 240_000,
    hookTimeout: 400_000,
  },
});
