import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { execa } from "execa";
import { expect, it, onTestFinished } from "vitest";

/** A file in sidecar/, and what it imports. */
const WRONG = {
  "tokens/feature.ts": "../search/knn.ts",
  "tokens/new-feature.ts": "../anything/new.ts",
  "tokens/store.ts": "../store/database.ts",
  "color/training/feature.ts": "../../images/decoder.ts",
  "brands/http.ts": "@elastic/elasticsearch",
  "outfits/sql.ts": "drizzle-orm/sqlite-core",
  "proxy/images.ts": "../images/fetcher.ts",
  "store/feature.ts": "../profiles/profile.ts",
  "cluster/root.ts": "../sidecar.ts",
  "search/api.ts": "../api/routing.ts",
  "indexing/background/wiring.ts": "../../wiring/jobs.ts",
  "api/cli.ts": "../cli/terminal.ts",
  "errors.ts": "./api/routing.ts",
  "jobs/chicken.ts": "./egg.ts",
  "jobs/egg.ts": "./chicken.ts",
};
const RIGHT = {
  "cli/serve.ts": "../sidecar.ts",
  "wiring/routes.ts": "../api/app.ts",
  "api/feature.ts": "../search/knn.ts",
  "search/method.ts": "../tokens/codebook.ts",
  "color/training/own.ts": "../model.ts",
  "color/training/shared.ts": "../../errors.ts",
  "outfits/method.ts": "../learning/dense.ts",
  "cluster/nodes.ts": "../proxy/nodes.ts",
};

it("the linter refuses imports that point up or in a circle, and no others", async () => {
  const cwd = mkdtempSync(join(tmpdir(), "lookalike-imports-"));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  const { linter, overrides } = JSON.parse(readFileSync("biome.json", "utf8"));
  writeFileSync(join(cwd, "biome.json"), JSON.stringify({ linter, overrides }));
  for (const [file, imported] of Object.entries({ ...WRONG, ...RIGHT })) {
    const path = join(cwd, "sidecar", file);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, `import { one } from "${imported}";\n\nexport const two = one;\n`);
  }

  const options = { cwd, preferLocal: true, localDir: process.cwd(), reject: false };
  const { stdout } = await execa("biome", ["lint", "--reporter=github"], options);

  const refusals = stdout.matchAll(/no(?:RestrictedImports|ImportCycles),file=.*sidecar\/(.+?),/g);
  expect(Array.from(refusals, ([, file]) => file).sort()).toEqual(Object.keys(WRONG).sort());
});
