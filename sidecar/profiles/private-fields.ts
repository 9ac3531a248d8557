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
import { PRIVATE, ROOT } from "./stored-shape.ts";

const KEY_START = Buffer.from(`"${ROOT}`);

/** An update clears a field by setting it to null, which to a reader means absent. */
const isHidden = (member: Member): boolean => member.key === PRIVATE || isNull(member);

function lastBefore(bytes: Buffer, from: number): number {
  let at = from - 1;
  while (isWhitespace(bytes[at])) at--;
  return at;
}

/**
 * Cuts the private fields out of a reply, and leaves every other byte as it is. They are found by
 * their name and not by their place, so hits, inner hits, `top_hits`, gets, `fields` and replies
 * reshaped by `filter_path` are all covered, and the shop's own data is never parsed.
 */
export function withoutPrivateFields(reply: Buffer): Buffer {
  const edits: Edit[] = [];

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
  function visit(at: number): number | undefined {
    // Inside a string a quote has a backslash before it, and only a key has a colon after it.
    const before = lastBefore(reply, at);
    if (reply[before] !== COMMA && reply[before] !== OPEN_BRACE) return undefined;
    if (reply[skipBlank(reply, reply.indexOf('"', at + 1) + 1, reply.length)] !== COLON)
      return undefined;
    const member = memberAt(reply, at, reply.length);
    if (member.key.startsWith(`${ROOT}.${PRIVATE}.`)) cut(member, before);
    else {
      const inner = member.key === ROOT ? members(member) : [];
      if (!inner.some(({ key }) => key === PRIVATE)) return undefined;
      if (inner.every(isHidden)) cut(member, before);
      else edits.push(...editMembers(member, isHidden, undefined, inner));
    }
    return member.end;
  }

  for (let at = reply.indexOf(KEY_START); at >= 0; ) {
    at = reply.indexOf(KEY_START, unlessMalformed(() => visit(at)) ?? at + 1);
  }
  return splice(reply, edits);
}
