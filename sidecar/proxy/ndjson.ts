import {
  isNull,
  type Json,
  jsonIn,
  members,
  OPEN_BRACE,
  stringOf,
  unlessMalformed,
} from "./json-spans.ts";

const NEWLINE = 0x0a;

export type WriteAction = "index" | "create" | "update" | "delete";

/** One write, from a bulk or from a request of its own. */
export interface WriteItem {
  action: WriteAction;
  index: string;
  id?: string;
  routing?: string;
  requireAlias: boolean;
  version?: string;
  versionType?: string;
  body?: Json;
}

export interface SearchItem {
  header: Json;
  body: Json;
}

const isBlank = (line: Json): boolean => line.start === line.end;
const isWriteAction = (name: string): name is WriteAction =>
  name === "index" || name === "create" || name === "update" || name === "delete";

function* lines(bytes: Buffer): Generator<Json, undefined> {
  if (bytes.at(-1) !== NEWLINE) throw new SyntaxError("no final newline");
  for (let start = 0; start < bytes.length; ) {
    const end = bytes.indexOf(NEWLINE, start);
    // A malformed line is the cluster's to report, and must not hide the lines after it.
    yield bytes[start] === OPEN_BRACE ? { bytes, start, end } : lenientLine(bytes, start, end);
    start = end + 1;
  }
}

function lenientLine(bytes: Buffer, start: number, end: number): Json {
  return unlessMalformed(() => jsonIn(bytes, start, end)) ?? { bytes, start, end };
}

/** Throws SyntaxError where the cluster refuses the whole request. */
export function* readBulk(
  bytes: Buffer,
  defaults: Partial<Pick<WriteItem, "index" | "routing">> & Pick<WriteItem, "requireAlias">,
): Generator<WriteItem> {
  const remaining = lines(bytes);
  for (const line of remaining) {
    if (isBlank(line)) continue;
    const [metadata] = members(line);
    if (!metadata || !isWriteAction(metadata.key)) throw new SyntaxError("unknown action");
    let { index, routing, requireAlias } = defaults;
    let id: string | undefined;
    let version: string | undefined;
    let versionType: string | undefined;
    for (const field of members(metadata)) {
      if (isNull(field)) continue;
      if (field.key === "_index") index = stringOf(field);
      else if (field.key === "_id") id = stringOf(field);
      else if (field.key === "routing") routing = stringOf(field);
      else if (field.key === "version") version = stringOf(field);
      else if (field.key === "version_type") versionType = stringOf(field);
      else if (field.key === "require_alias") requireAlias = stringOf(field) === "true";
    }
    if (index === undefined) throw new SyntaxError("no index");
    const body = metadata.key === "delete" ? undefined : remaining.next().value;
    yield { action: metadata.key, index, id, routing, requireAlias, version, versionType, body };
  }
}

/** Unlike in a bulk, a blank line is a header. */
export function readMultiSearch(bytes: Buffer): SearchItem[] {
  const items: SearchItem[] = [];
  const remaining = lines(bytes);
  for (const header of remaining) {
    const body = remaining.next().value;
    if (body) items.push({ header, body });
  }
  return items;
}
