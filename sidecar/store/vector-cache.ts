import { tmpdir } from "node:os";
import { dirname } from "node:path";
import { and, eq, lte, max, sql } from "drizzle-orm";
import { isDiskLow } from "../disk.ts";
import type { Database } from "./database.ts";
import { imageVectors } from "./schema.ts";

/** An image's vector and colors, and what tells whether the file has changed since. */
export interface ImageRecord {
  vector: Float32Array;
  colors: string;
  /** A hash of the file. */
  digest?: string;
  etag?: string;
  modified?: string;
}

export interface CachedImage extends ImageRecord {
  /** The indices that have been given this vector, with commas between them. */
  holders: string;
}

export interface VectorCache {
  get(key: Buffer): CachedImage | undefined;
  set(key: Buffer, record: CachedImage): void;
  /** Leaves alone an entry whose holders have changed meanwhile, as they do with its picture. */
  replaceHolders(keys: Buffer[], from: string, to: string): void;
}

/**
 * Holds at most `capacity` vectors, and drops those that have gone unused the longest. While the disk
 * is nearly full it is only read, so that it is never what fills it.
 */
export function createVectorCache(database: Database, capacity: number): VectorCache {
  const { name: file } = database.$client;
  const folder = file ? dirname(file) : tmpdir();
  const byKey = eq(imageVectors.key, sql.placeholder("key"));
  const select = database.select().from(imageVectors).where(byKey).prepare();
  const remove = database.delete(imageVectors).where(byKey).prepare();
  const insert = database
    .insert(imageVectors)
    .values({
      key: sql.placeholder("key"),
      vector: sql.placeholder("vector"),
      colors: sql.placeholder("colors"),
      digest: sql.placeholder("digest"),
      etag: sql.placeholder("etag"),
      modified: sql.placeholder("modified"),
      holders: sql.placeholder("holders"),
    })
    .prepare();
  const updateHolders = database
    .update(imageVectors)
    .set({ holders: sql`${sql.placeholder("to")}` })
    .where(and(byKey, eq(imageVectors.holders, sql.placeholder("from"))))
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

  const write = database.$client.transaction((key: Buffer, record: CachedImage): void => {
    const { buffer, byteOffset, byteLength } = record.vector;
    const { colors, holders, digest = null, etag = null, modified = null } = record;
    const row = {
      key,
      vector: Buffer.from(buffer, byteOffset, byteLength),
      colors,
      digest,
      etag,
      modified,
      holders,
    };
    remove.run({ key });
    newest = Number(insert.run(row).lastInsertRowid);
    evict.run({ position: newest - capacity });
  });

  function set(key: Buffer, record: CachedImage): void {
    if (!isDiskLow(folder)) write(key, record);
  }

  function replaceHolders(keys: Buffer[], from: string, to: string): void {
    if (isDiskLow(folder)) return;
    database.transaction(() => {
      for (const key of keys) updateHolders.run({ key, from, to });
    });
  }

  function get(key: Buffer): CachedImage | undefined {
    const row = select.get({ key });
    if (!row) return undefined;
    const record = {
      vector: new Float32Array(new Uint8Array(row.vector).buffer),
      colors: row.colors,
      digest: row.digest ?? undefined,
      etag: row.etag ?? undefined,
      modified: row.modified ?? undefined,
      holders: row.holders,
    };
    // Only entries in the older half are renewed, so that most hits cost no write.
    if (newest - row.position > capacity / 2) set(key, record);
    return record;
  }

  return { get, set, replaceHolders };
}
