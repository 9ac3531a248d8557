import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import Sqlite from "better-sqlite3";
import { drizzle } from "drizzle-orm/better-sqlite3";
import { migrate } from "drizzle-orm/better-sqlite3/migrator";
import { readMigrationFiles } from "drizzle-orm/migrator";
import { isDiskFull } from "../disk.ts";
import { LookalikeError } from "../errors.ts";

export const DATABASE_FILE = "lookalike.sqlite";
const MIGRATIONS = fileURLToPath(new URL("../../drizzle", import.meta.url));
const LOCKING = ["NORMAL", "EXCLUSIVE"] as const;

export type Database = ReturnType<typeof drizzle<Record<string, never>>>;

function open(file: string, locking: (typeof LOCKING)[number]): Database {
  // A profile may hold a key, and the folder may be one that others can read. The logs take this mode.
  if (file && !existsSync(file)) writeFileSync(file, "", { mode: 0o600, flag: "a" });
  const database = drizzle(new Sqlite(file));
  try {
    database.$client.pragma(`locking_mode = ${locking}`);
    // With a write-ahead log, a commit survives a crash of the process without waiting for the disk.
    database.$client.pragma("journal_mode = WAL");
    database.$client.pragma("synchronous = NORMAL");
    migrate(database, { migrationsFolder: MIGRATIONS });
    const applied = database.$client.prepare("select count(*) from __drizzle_migrations").pluck();
    if ((applied.get() as number) > readMigrationFiles({ migrationsFolder: MIGRATIONS }).length) {
      const reason =
        "the database is of a later release: install that, or restore a backup of this one";
      throw new LookalikeError("conflict", reason);
    }
    return database;
  } catch (error) {
    database.$client.close();
    throw error;
  }
}

/**
 * Even to read, SQLite makes a file for the index of its log. On a full disk that index is kept in
 * memory instead, which shuts other processes out of the database until the next start.
 */
export function openDatabase(dataDir: string | undefined): Database {
  // With no name it is a temporary file, which goes with the process.
  const file = dataDir === undefined ? "" : join(dataDir, DATABASE_FILE);
  for (const locking of LOCKING) {
    try {
      return open(file, locking);
    } catch (error) {
      if (!isDiskFull(error)) throw error;
    }
  }
  const reason = "the disk of LOOKALIKE_DATA_DIR has no room to make or migrate the database";
  throw new LookalikeError("disk_full", reason);
}
