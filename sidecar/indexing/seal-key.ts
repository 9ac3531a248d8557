import { randomBytes } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Logger } from "pino";
import writeFileAtomic from "write-file-atomic";
import type { Settings } from "../settings.ts";

export const SEAL_KEY_FILE = "seal-key";

/** A secret, so it is in no snapshot: followers are given it as a setting. */
export function readOrMakeSealKey(settings: Settings & { sealKey?: string }, log: Logger): string {
  const { sealKey, dataDir, fleet } = settings;
  if (sealKey) return sealKey;
  const fresh = randomBytes(32).toString("hex");
  if (fleet.role === "follower") {
    log.warn(
      "without the primary's LOOKALIKE_SEAL_KEY, images that other sidecars have embedded are embedded again",
    );
    return fresh;
  }
  const file = join(dataDir, SEAL_KEY_FILE);
  const kept = existsSync(file) && readFileSync(file, "utf8").trim();
  if (!kept) writeFileAtomic.sync(file, `${fresh}\n`, { mode: 0o600 });
  return kept || fresh;
}
