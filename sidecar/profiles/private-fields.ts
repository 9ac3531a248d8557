import {
  COLON,
  COMMA,
  isNull,
  isWhitespace,
  type Member,
  memberAt,
  members,
  OPEN_BRACE,
  skipBlank,
  unlessMalformed,
} from "../proxy/json-spans.ts";
import { type Edit, editMembers, splice } from "../proxy/splice.ts";
import { INDEXED } from "./status-fields.ts";
import { PRIVATE, ROOT } from "./stored-shape.ts";

const NAME = Buffer.from(ROOT);
const [QUOTE, UNDERSCORE] = Buffer.from('"_');
/** As `fields`, `highlight` and term vectors name them. */
const PRIVATE_PATHS = [`${ROOT}.${PRIVATE}.`, `${INDEXED}.${ROOT}.`];
/** More than a key can take. */
const LOOK_AHEAD_BYTES = 64 * 1024;
/** The largest profile has a million numbers a document: 10 MB, and 50 MB when pretty-printed. */
const MAX_VALUE_BYTES = 64 * 1024 * 1024;

/** An update clears a field by setting it to null, which to a reader means absent. */
const isHidden = (member: Member): boolean => member.key === PRIVATE || isNull(member);

function lastBefore(bytes: Buffer, from: number): number {
  let at = from - 1;
  while (isWhitespace(bytes[at])) at--;
  return at;
}

/** Deals with the members that end by `limit`, and says how far that went. */
function editsIn(reply: Buffer, limit: number): { edits: Edit[]; reached: number } {
  let reached = limit;
  const edits: Edit[] = [];
  /** Where a later pass can take over: at a brace or a comma that no edit has taken. */
  let restart = { at: 0, edits: 0 };

  function putOff(): number {
    edits.length = restart.edits;
    reached = restart.at;
    return reply.length;
  }

  function cut(member: Member, before: number): void {
    const commaIsFree = reply[before] === COMMA && before >= (edits.at(-1)?.end ?? 0);
    if (commaIsFree) return void edits.push({ start: before, end: member.end, text: "" });
    const after = skipBlank(reply, member.end, reply.length);
    edits.push({
      start: member.keyStart,
      end: reply[after] === COMMA ? after + 1 : member.end,
      text: "",
    });
  }

  /** Returns where to look on from. */
  function visit(at: number, before: number): number | undefined {
    // Inside a string a quote has a backslash before it, and only a key has a colon after it.
    if (reply[before] !== COMMA && reply[before] !== OPEN_BRACE) return undefined;
    if (reply[skipBlank(reply, reply.indexOf('"', at + 1) + 1, reply.length)] !== COLON)
      return undefined;
    if (before >= (edits.at(-1)?.end ?? 0)) restart = { at: before, edits: edits.length };
    const member = unlessMalformed(() => memberAt(reply, at, reply.length));
    const mayGoOn = limit < reply.length && reply.length - restart.at <= MAX_VALUE_BYTES;
    if (mayGoOn && (!member || member.end > limit)) return putOff();
    if (!member) return undefined;
    if (PRIVATE_PATHS.some((path) => member.key.startsWith(path))) cut(member, before);
    else {
      const inner = member.key === ROOT ? members(member) : [];
      if (!inner.some(({ key }) => key === PRIVATE)) return undefined;
      if (inner.every(isHidden)) cut(member, before);
      else edits.push(...editMembers(member, isHidden, undefined, inner));
    }
    reached = Math.max(reached, member.end, edits.at(-1)?.end ?? 0);
    return member.end;
  }

  for (let name = reply.indexOf(NAME); name >= 0; ) {
    const at = name - (reply[name - 1] === UNDERSCORE ? 2 : 1);
    const before = lastBefore(reply, at);
    if (before >= reached) break;
    const next = reply[at] === QUOTE ? unlessMalformed(() => visit(at, before)) : undefined;
    name = reply.indexOf(NAME, next ?? name + 1);
  }
  return { edits, reached };
}

/**
 * Cuts the private fields out of a reply, and leaves every other byte as it is. They are found by
 * their name and not by their place, so hits, inner hits, `top_hits`, gets, `fields` and replies
 * reshaped by `filter_path` are all covered, and the shop's own data is never parsed.
 */
export function withoutPrivateFields(reply: Buffer): Buffer {
  return splice(reply, editsIn(reply, reply.length).edits);
}

withoutPrivateFields.inPieces = (bytes: Buffer, lookAhead = LOOK_AHEAD_BYTES) => {
  const { edits, reached } = editsIn(bytes, Math.max(0, bytes.length - lookAhead));
  return { edited: splice(bytes.subarray(0, reached), edits), rest: bytes.subarray(reached) };
};
