import {
  isNull,
  type Json,
  jsonIn,
  LINE_FEED,
  members,
  OPEN_BRACE,
  stringOf,
  unlessMalformed,
} from "./json-spans.ts";

/** In a row. Passing over them cannot be interrupted. */
const MAX_BLANK_LINES = 10_000;
/** The cluster knows fewer keys, and refuses a repeated one. */
const MAX_METADATA = 100;

export type WriteAction = "index" | "create" | "update" | "delete";

/** One write, from a bulk or from a request of its own. */
export interface WriteItem {
  action: WriteAction;
  index: string;
  id?: string;
  routing?: string;
  /** False when it must go to an alias or a data stream. */
  mayCreateIndex: boolean;
  version?: string;
  versionType?: string;
  /** Where it starts in the body of its request. */
  at: number;
  body?: Json;
}

export interface SearchItem {
  header: Json;
  body: Json;
}

const isBlank = (line: Json): boolean => line.start === line.end;
const isWriteAction = (name: string): name is WriteAction =>
  name === "index" || name === "create" || name === "update" || name === "delete";

function checkEnd(bytes: Buffer): void {
  if (bytes.at(-1) !== LINE_FEED) throw new SyntaxError("no final newline");
}

function lineAt(bytes: Buffer, start: number): Json | undefined {
  if (start >= bytes.length) return undefined;
  const line = { bytes, start, end: bytes.indexOf(LINE_FEED, start) };
  if (bytes[start] === OPEN_BRACE) return line;
  // A malformed line is the cluster's to report, and must not hide the lines after it.
  return unlessMalformed(() => jsonIn(bytes, start, line.end)) ?? line;
}

export type BulkDefaults = Partial<WriteItem> & Pick<WriteItem, "mayCreateIndex">;

/** Throws SyntaxError where the cluster refuses the whole request. */
function itemOf(line: Json, defaults: BulkDefaults): WriteItem {
  const metadata = members(line, 1)[0];
  if (!metadata || !isWriteAction(metadata.key)) throw new SyntaxError("unknown action");
  let action = metadata.key;
  let { index, routing, mayCreateIndex, id, version, versionType } = defaults;
  for (const field of members(metadata, MAX_METADATA)) {
    if (isNull(field)) continue;
    const { key } = field;
    if (key === "_index") index = stringOf(field);
    else if (key === "_id") id = stringOf(field);
    else if (key === "routing") routing = stringOf(field);
    else if (key === "version") version = stringOf(field);
    else if (key === "version_type") versionType = stringOf(field);
    else if (key === "require_alias" || key === "require_data_stream")
      mayCreateIndex = stringOf(field) !== "true";
    else if (key === "op_type" && action === "index" && stringOf(field) === "create")
      action = "create";
  }
  if (index === undefined) throw new SyntaxError("no index");
  const body = action === "delete" ? undefined : lineAt(line.bytes, line.end + 1);
  const at = line.start;
  return { action, index, id, routing, mayCreateIndex, version, versionType, at, body };
}

/** The item whose `at` this is, read again. */
export const bulkItemAt = (bytes: Buffer, at: number, defaults: BulkDefaults): WriteItem =>
  itemOf(lineAt(bytes, at) as Json, defaults);

/** Throws SyntaxError where the cluster refuses the whole request. */
export function* readBulk(bytes: Buffer, defaults: BulkDefaults): Generator<WriteItem> {
  checkEnd(bytes);
  let blanks = 0;
  for (let line = lineAt(bytes, 0); line; line = lineAt(bytes, line.end + 1)) {
    if (isBlank(line)) {
      if (++blanks > MAX_BLANK_LINES) throw new SyntaxError("too many blank lines");
      continue;
    }
    blanks = 0;
    const item = itemOf(line, defaults);
    yield item;
    line = item.body ?? line;
  }
}

/** Unlike in a bulk, a blank line is a header. */
export function readMultiSearch(bytes: Buffer): SearchItem[] {
  checkEnd(bytes);
  const items: SearchItem[] = [];
  let header = lineAt(bytes, 0);
  while (header) {
    const body = lineAt(bytes, header.end + 1);
    if (body) items.push({ header, body });
    header = body && lineAt(bytes, body.end + 1);
  }
  return items;
}
