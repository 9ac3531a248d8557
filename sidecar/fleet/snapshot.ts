/**
 * The format of a snapshot: a manifest names pages of rows, and a row names the pieces of its large
 * values. Each of these parts is stored under its SHA-256, so what has not changed does not move.
 */
import { createHash } from "node:crypto";
import pMap from "p-map";
import { z } from "zod";
import { type Row, TABLE_NAMES, type TableName } from "../store/shared-tables.ts";

export const FORMAT = 1;
const PIECE_BYTES = 1024 * 1024;
const INLINE_CHARACTERS = 4096;
/** A page ends after one row in 256, chosen by its hash, so that a new row changes only its own page. */
const endsPage = (line: string): boolean => digestOf(line).startsWith("00");

export const digest = z.string().regex(/^[0-9a-f]{64}$/);
export const digestOf = (content: Buffer | string): string =>
  createHash("sha256").update(content).digest("hex");

export const manifest = z.strictObject({
  version: z.literal(FORMAT),
  tables: z.record(z.enum(TABLE_NAMES), z.array(digest)),
});
export type Manifest = z.infer<typeof manifest>;

const large = z.strictObject({ type: z.enum(["text", "blob"]), pieces: z.array(digest) });
const page = z.array(z.record(z.string(), z.union([z.string(), z.number(), z.null(), large])));

/** By digest. */
export type Parts = Map<string, Buffer>;
export type ReadPart = (digest: string) => Promise<Buffer>;

export function addPart(parts: Parts, content: Buffer): string {
  const name = digestOf(content);
  parts.set(name, content);
  return name;
}

function packValue(value: Row[string], parts: Parts): z.infer<typeof page>[number][string] {
  if (typeof value === "number" || value === null) return value;
  const isText = typeof value === "string";
  if (isText && value.length <= INLINE_CHARACTERS) return value;
  const bytes = isText ? Buffer.from(value) : value;
  const pieces = Array.from({ length: Math.ceil(bytes.length / PIECE_BYTES) }, (_, at) =>
    addPart(parts, bytes.subarray(at * PIECE_BYTES, (at + 1) * PIECE_BYTES)),
  );
  return { type: isText ? "text" : "blob", pieces };
}

export function packTable(rows: Row[]): { pages: string[]; parts: Parts } {
  const parts: Parts = new Map();
  const pages: string[] = [];
  let lines: string[] = [];
  for (const [at, row] of rows.entries()) {
    const packed = Object.entries(row).map(([column, value]) => [column, packValue(value, parts)]);
    const line = JSON.stringify(Object.fromEntries(packed));
    lines.push(line);
    if (!endsPage(line) && at < rows.length - 1) continue;
    pages.push(addPart(parts, Buffer.from(`[${lines}]`)));
    lines = [];
  }
  return { pages, parts };
}

export async function unpackTable(pages: string[], read: ReadPart): Promise<Row[]> {
  const readAll = (names: string[]) => pMap(names, (name) => read(name), { concurrency: 4 });
  const rows: Row[] = [];
  for (const packed of (await readAll(pages)).flatMap((text) =>
    page.parse(JSON.parse(`${text}`)),
  )) {
    const row: Row = {};
    for (const [column, value] of Object.entries(packed)) {
      if (typeof value !== "object" || value === null) row[column] = value;
      else {
        const bytes = Buffer.concat(await readAll(value.pieces));
        row[column] = value.type === "text" ? bytes.toString() : bytes;
      }
    }
    rows.push(row);
  }
  return rows;
}

export const changedTables = (before: Manifest | undefined, { tables }: Manifest): TableName[] =>
  TABLE_NAMES.filter((table) => !before || `${before.tables[table]}` !== `${tables[table]}`);
