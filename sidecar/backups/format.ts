/** A backup is a tar file of these entries. */
import { z } from "zod";
import { LookalikeError } from "../errors.ts";

export const MANIFEST = "lookalike-backup.json";
export const DATABASE = "lookalike.sqlite";
/** The name is the file's SHA-256. */
export const UPLOAD = /^images\/[0-9a-f]{2}\/[0-9a-f]{64}$/;

export const manifest = z.object({
  version: z.literal(1, "it is of a format that this release does not know"),
  release: z.string(),
  created_at: z.iso.datetime(),
  profiles: z.array(z.string()),
  images: z.int(),
});
export type Manifest = z.infer<typeof manifest>;

export const refusal = (reason: string, cause?: unknown): LookalikeError =>
  new LookalikeError("invalid_backup", reason, { cause });
