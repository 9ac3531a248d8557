import { eq, lte, max, sql } from "drizzle-orm";
import type { Database } from "./database.ts";
import { imageVectors } from "./schema.ts";

export interface VectorCache {
  get(key: Buffer): Float32Array | undefined;
  set(key: Buffer, vector: Float32Array): void;
}

/** Holds at most `capacity` vectors, and drops those that have gone unused the longest. */
export function createVectorCache(database: Database, capacity: number): VectorCache {
  const byKey = eq(imageVectors.key, sql.placeholder("key"));
  const select = database.select().from(imageVectors).where(byKey).prepare();
  const remove = database.delete(imageVectors).where(byKey).prepare();
  const insert = database
    .insert(imageVectors)
    .values({ key: sql.placeholder("key"), vector: sql.placeholder("vector") })
    .prepare();
  const evict = database
    .delete(imageVectors)
    .where(lte(imageVectors.position, sql.placeholder("position")))
    .prepare();
  let newest =
    database
      .select({ at: max(imageVectors.position) })
      .from(imageVectors)
      .get()?.at ?? 0;

  const append = database.$client.transaction((key: Buffer, vector: Buffer): void => {
    remove.run({ key });
    newest = Number(insert.run({ key, vector }).lastInsertRowid);
    evict.run({ position: newest - capacity });
  });

  return {
    get(key) {
      const row = select.get({ key });
      if (!row) return undefined;
      // Only entries in the older half are renewed, so that most hits cost no write.
      if (newest - row.position > capacity / 2) append(key, row.vector);
      return new Float32Array(new Uint8Array(row.vector).buffer);
    },
    set: (key, vector) =>
      append(key, Buffer.from(vector.buffer, vector.byteOffset, vector.byteLength)),
  };
}
