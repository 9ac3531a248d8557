import { defineConfig } from "vitest/config";

// The wire is the same on every version, so one node will do unless others are asked for.
process.env.TEST_ENGINES ??= "9.2.0";

export default defineConfig({
  test: {
    include: ["tests/protocol/**/*.test.ts"],
    globalSetup: "tests/integration/support/engines.ts",
    maxWorkers: 2,
    testTimeout: 120_000,
    hookTimeout: 300_000,
  },
});
