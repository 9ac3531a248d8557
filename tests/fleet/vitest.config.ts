import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["tests/fleet/**/*.test.ts"],
    globalSetup: "tests/fleet/support/cluster.ts",
    // The files share one cluster, and mostly wait for leases to run out.
    maxWorkers: 3,
    testTimeout: 180_000,
    hookTimeout: 400_000,
  },
});
