import { randomBytes } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { LookalikeError } from "../errors.ts";

export const adminTokenFile = (dataDir: string): string => join(dataDir, "admin-token");

export function readOrMakeAdminToken(dataDir: string): string {
  const file = adminTokenFile(dataDir);
  if (!existsSync(file))
    writeFileSync(file, `${randomBytes(32).toString("hex")}\n`, { mode: 0o600 });
  const token = readFileSync(file, "utf8").trim();
  if (token) return token;
  throw new LookalikeError("invalid_settings", `${file} is empty: delete it to get a new token`);
}
