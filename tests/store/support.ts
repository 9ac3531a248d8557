import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { openDatabase } from "../../sidecar/store/database.ts";

export function temporaryDatabase() {
  const folder = mkdtempSync(join(tmpdir(), "lookalike-test-"));
  const database = openDatabase(folder);
  onTestFinished(() => {
    database.$client.close();
    rmSync(folder, { recursive: true });
  });
  return database;
}
