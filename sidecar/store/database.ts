import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { drizzle } from "drizzle-orm/better-sqlite3";
import { migrate } from "drizzle-orm/better-sqlite3/migrator";

const MIGRATIONS = fileURLToPath(new URL("../../drizzle", import.meta.url));

export type Database = ReturnType<typeof drizzle<Record<string, never>>>;

export function openDatabase(dataDir: string): Database {
  const database = drizzle(join(dataDir, "lookalike.sqlite"));
  // With a write-ahead log, a commit survives a crash of the process without waiting for the disk.
  database.$client.pragma("journal_mode = WAL");
  database.$client.pragma("synchronous = NORMAL");
  migrate(database, { migrationsFolder: MIGRATIONS });
  return database;
}
