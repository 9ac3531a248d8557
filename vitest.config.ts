import { defineConfig } from "vitest/config";

const timeouts = { testTimeout: 60_000, hookTimeout: 300_000 };
const integration = ["tests/integration/**/*.test.ts"];

export default defineConfig({
  test: {
    projects: [
      {
        test: { ...timeouts, name: "parts", include: ["tests/**/*.test.ts"], exclude: integration },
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
