import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { LookalikeError } from "../errors.ts";
import { makeSecretFile } from "../secret-file.ts";
import type { Settings } from "../settings.ts";

export interface Tokens {
  adminToken: string;
  readToken: string;
}

export const adminTokenFile = (dataDir: string): string => join(dataDir, "admin-token");
export const readTokenFile = (dataDir: string): string => join(dataDir, "read-token");

function readOrMake(file: string): string {
  if (!existsSync(file)) return makeSecretFile(file);
  const token = readFileSync(file, "utf8").trim();
  if (token) return token;
  throw new LookalikeError("invalid_settings", `${file} is empty: delete it to get a new token`);
}

export function readOrMakeTokens(settings: Settings): Tokens {
  const adminToken = settings.adminToken ?? readOrMake(adminTokenFile(settings.dataDir));
  const readToken = settings.readToken ?? readOrMake(readTokenFile(settings.dataDir));
  if (readToken !== adminToken) return { adminToken, readToken };
  throw new LookalikeError("invalid_settings", "LOOKALIKE_READ_TOKEN: is the admin token too");
}
