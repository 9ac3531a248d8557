import { randomBytes } from "node:crypto";
import writeFileAtomic from "write-file-atomic";

/** Stores a new secret that only the file's owner can read, and returns it. */
export function makeSecretFile(file: string): string {
  const secret = randomBytes(32).toString("hex");
  writeFileAtomic.sync(file, `${secret}\n`, { mode: 0o600 });
  return secret;
}
