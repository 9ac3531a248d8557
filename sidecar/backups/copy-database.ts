import Sqlite, { type Database } from "better-sqlite3";
import { messageOf } from "../errors.ts";
import { refusal } from "./format.ts";

/** It is most of the file, up to gigabytes, and the indices hold the same vectors. */
const CACHE = "image_vectors";
/** The last position that each table gave out. SQLite makes it by itself. */
const SEQUENCES = "sqlite_sequence";

function using<T>(database: Database, work: (database: Database) => T): T {
  try {
    return work(database);
  } finally {
    database.close();
  }
}

function copyRows(live: Database, copy: Database, table: string): void {
  const rows = live.prepare(`select * from "${table}" order by rowid`).raw().safeIntegers();
  const insert = copy.prepare(`insert into "${table}" values (${rows.columns().map(() => "?")})`);
  for (const row of rows.iterate()) insert.run(row);
}

/** Row by row, since `vacuum into` would copy the cache too. */
function copyAllButCache(live: Database, copy: Database): void {
  const entries = live
    .prepare<[], { type: string; name: string; sql: string }>(
      "select type, name, sql from sqlite_schema where name not glob 'sqlite_*' order by type != 'table'",
    )
    .all();
  for (const { type, name, sql } of entries) {
    copy.exec(sql);
    if (type === "table" && name !== CACHE) copyRows(live, copy, name);
  }
  copy.exec(`delete from ${SEQUENCES}`);
  copyRows(live, copy, SEQUENCES);
}

/** One read transaction, which a running sidecar's writes neither disturb nor wait for. Returns the profiles. */
export function copyDatabase(from: string, to: string): string[] {
  try {
    return using(new Sqlite(from, { readonly: true }), (live) =>
      using(new Sqlite(to), (copy) => {
        live.transaction(copy.transaction(copyAllButCache))(live, copy);
        return copy.prepare<[], string>("select name from profiles order by name").pluck().all();
      }),
    );
  } catch (cause) {
    throw refusal(`${from} could not be copied: ${messageOf(cause)}`, cause);
  }
}
