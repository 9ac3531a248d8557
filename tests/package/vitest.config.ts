import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    // Named `.spec`, which `npm test` leaves out.
    include: ["tests/{package,examples}/*.spec.ts"],
    // The files share the installs, and the demo that runs from the first.
    globalSetup: "tests/package/setup.ts",
    fileParallelism: false,
    testTimeout: 120_000,
    hookTimeout: 300_000,
    expect: { poll: { timeout: 30_000, interval: 100 } },
  },
});
