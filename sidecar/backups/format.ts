/**
 * A backup is a tar file of these entries. Both commands have their process to themselves, so they
 * handle the images with synchronous calls, which spare each file several rounds of the thread pool.
 */
import { hash } from "node:crypto";
import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { z } from "zod";
import { LookalikeError } from "../errors.ts";

export const MANIFEST = "lookalike-backup.json";
/** The name is the file's SHA-256. */
export const UPLOAD = /^images\/[0-9a-f]{2}\/[0-9a-f]{64}$/;

export const manifest = z.object({
  version: z.literal(1, "it is of a format that this release does not know"),
  release: z.string(),
  created_at: z.iso.datetime(),
  profiles: z.array(z.string()),
  images: z.int(),
  /** The SHA-256 of the database and of the seal key. Tar checks only its own headers. */
  digests: z.record(z.string(), z.string()),
});
export type Manifest = z.infer<typeof manifest>;

export const refusal = (reason: string, cause?: unknown): LookalikeError =>
  new LookalikeError("invalid_backup", reason, { cause });

export function checkUploads(folder: string, uploads: string[]): void {
  for (const path of uploads)
    if (hash("sha256", readFileSync(join(folder, path))) !== basename(path))
      throw new Error(`${path} is damaged`);
}
