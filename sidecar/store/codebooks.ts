import { and, desc, eq, getTableColumns, sql } from "drizzle-orm";
import type { Database } from "./database.ts";
import { codebooks } from "./schema.ts";

export type CodebookRow = Omit<typeof codebooks.$inferSelect, "centroids">;

/** The codebooks of one profile, for one kind of vector. */
export interface CodebookStore {
  /** Newest first. */
  list(): CodebookRow[];
  centroids(id: number): Float32Array;
  add(row: Omit<CodebookRow, "profile" | "space">, centroids: Float32Array): void;
  /** All or none. */
  update(...changes: (Partial<CodebookRow> & { id: number })[]): void;
  remove(id: number): void;
}

export function createCodebookStore(
  database: Database,
  profile: string,
  space: string,
): CodebookStore {
  const { centroids, ...summary } = getTableColumns(codebooks);
  const own = and(eq(codebooks.profile, profile), eq(codebooks.space, space));
  const named = (id: number) => and(own, eq(codebooks.id, id));
  return {
    list: () => database.select(summary).from(codebooks).where(own).orderBy(desc(sql`rowid`)).all(),
    centroids(id) {
      const row = database.select({ centroids }).from(codebooks).where(named(id)).get();
      return new Float32Array(new Uint8Array(row?.centroids ?? []).buffer);
    },
    add(row, { buffer, byteOffset, byteLength }) {
      const bytes = Buffer.from(buffer, byteOffset, byteLength);
      database
        .insert(codebooks)
        .values({ ...row, profile, space, centroids: bytes })
        .run();
    },
    update: (...changes) =>
      database.transaction((transaction) => {
        for (const change of changes)
          transaction.update(codebooks).set(change).where(named(change.id)).run();
      }),
    remove: (id) => void database.delete(codebooks).where(named(id)).run(),
  };
}
