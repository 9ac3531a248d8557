import { defineConfig } from "vitest/config";

const timeouts = { testTimeout: 60_000, hookTimeout: 300_000 };
const integration = ["tests/integration/**/*.test.ts"];
/** Each has a command of its own, `npm run test:NAME`, as it is slow or needs more than Node. */
const ownCommands = [
  "console",
  "runtimes",
  "protocol",
  "security",
  "opensearch",
  "fleet",
  "faults",
  "engine",
].map((name) => `tests/${name}/**`);

export default defineConfig({
  test: {
    // Many tests mostly wait, so two at once are quicker even on two cores.
    maxWorkers: 2,
    projects: [
      {
        test: {
          ...timeouts,
          name: "parts",
          include: ["tests/**/*.test.ts"],
          exclude: [...integration, ...ownCommands],
        },
      },
      {
        test: {
          ...timeouts,
          name: "integration",
          include: integration,
          globalSetup: "tests/integration/support/engines.ts",
        },
      },
    ],
  },
});
