import { mkdtempSync, readdirSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { createUploads } from "../../sidecar/images/uploads.ts";

test.skipIf(process.platform === "win32")("imported images are their owner's alone", async () => {
  const folder = mkdtempSync(join(tmpdir(), "lookalike-uploads-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  await createUploads(folder).add(Buffer.from("photo"));
  const entries = readdirSync(folder, { recursive: true });
  expect(entries.map((entry) => statSync(join(folder, entry)).mode & 0o077)).toEqual([0, 0, 0]);
});
