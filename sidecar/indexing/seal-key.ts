import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { makeSecretFile } from "../secret-file.ts";

export const SEAL_KEY_FILE = "seal-key";

/** A secret, so it is in no snapshot: followers are given it as a setting. */
export function readOrMakeSealKey(settings: { sealKey?: string; dataDir: string }): string {
  const file = join(settings.dataDir, SEAL_KEY_FILE);
  const known = settings.sealKey ?? (existsSync(file) && readFileSync(file, "utf8").trim());
  return known || makeSecretFile(file);
}
