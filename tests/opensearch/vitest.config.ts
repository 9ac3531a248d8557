import { defineConfig } from "vitest/config";

process.env.TEST_ENGINES ??= "opensearch-3.5.0";

/** Between them: every use of the script, of a point in time and of the bytes that writes store. */
const integration = ["clause", "paging", "writes", "audit", "duplicates", "outfits"];
/** These need x-pack, or name the versions of Elasticsearch that `npm test` starts. */
const elasticsearchOnly = ["security", "doctor", "upgrade"];

const files = (names: string[]) => names.map((name) => `tests/integration/${name}.test.ts`);

export default defineConfig({
  test: {
    include: [
      "tests/opensearch/*.test.ts",
      "tests/protocol/endpoints.test.ts",
      ...files(process.env.TEST_ALL ? ["*"] : integration),
    ],
    exclude: files(elasticsearchOnly),
    globalSetup: "tests/integration/support/engines.ts",
    maxWorkers: 2,
    testTimeout: 120_000,
    hookTimeout: 300_000,
  },
});
