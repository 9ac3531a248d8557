import { and, desc, notInArray, type SQL } from "drizzle-orm";
import type { SQLiteColumn, SQLiteTable } from "drizzle-orm/sqlite-core";
import type { Database } from "./database.ts";

/** Bounds a history: of the rows that match, deletes all but the last `count`. */
export function keepNewest(
  database: Database,
  table: SQLiteTable & { position: SQLiteColumn },
  matching: SQL | undefined,
  count: number,
): void {
  const { position } = table;
  const newest = database.select({ position }).from(table).where(matching).orderBy(desc(position));
  database
    .delete(table)
    .where(and(matching, notInArray(position, newest.limit(count))))
    .run();
}
