/**
 * Locates values in JSON bytes without decoding the rest, so that edits can leave every other byte
 * alone. Like Elasticsearch it accepts comments and a byte-order mark. It checks only the levels
 * that it is asked to open: judging the whole document is the cluster's job.
 */

export interface Json {
  bytes: Buffer;
  start: number;
  end: number;
}

/** The span is the member's value. */
export interface Member extends Json {
  key: string;
  keyStart: number;
}

const QUOTE = 0x22;
export const COMMA = 0x2c;
export const COLON = 0x3a;
export const OPEN_BRACE = 0x7b;
const CLOSE_BRACE = 0x7d;
const OPEN_BRACKET = 0x5b;
const CLOSE_BRACKET = 0x5d;
const BACKSLASH = 0x5c;
const SLASH = 0x2f;
const STAR = 0x2a;
const SPACE = 0x20;
export const LINE_FEED = 0x0a;
const CARRIAGE_RETURN = 0x0d;
const MINUS = 0x2d;
const DIGIT_0 = 0x30;
const DIGIT_9 = 0x39;
const STRUCTURE = [QUOTE, OPEN_BRACKET, OPEN_BRACE, CLOSE_BRACE, SLASH];
const WORTH_SEARCHING_BYTES = 128;
/** The limit of the cluster's own parser. */
const MAX_NESTING = 1000;

export const isObject = (json: Json): boolean => json.bytes[json.start] === OPEN_BRACE;
export const isArray = (json: Json): boolean => json.bytes[json.start] === OPEN_BRACKET;
export const isString = (json: Json): boolean => json.bytes[json.start] === QUOTE;
export const isNull = (json: Json): boolean => json.bytes[json.start] === 0x6e;
export const isWhitespace = (byte: number | undefined): boolean =>
  byte !== undefined && byte <= SPACE;
export const textOf = (json: Json): string => json.bytes.toString("utf8", json.start, json.end);

/** The document in a range of bytes. Its span runs to the end of that range. */
export function jsonIn(bytes: Buffer, from = 0, to = bytes.length): Json {
  const hasMark = bytes[from] === 0xef && bytes[from + 1] === 0xbb && bytes[from + 2] === 0xbf;
  return { bytes, start: skipBlank(bytes, hasMark ? from + 3 : from, to), end: to };
}

export function skipBlank(bytes: Buffer, from: number, to: number): number {
  let at = from;
  while (at < to) {
    if (isWhitespace(bytes[at])) at++;
    else if (bytes[at] === SLASH) at = commentEnd(bytes, at, to);
    else break;
  }
  return at;
}

function commentEnd(bytes: Buffer, from: number, to: number): number {
  const kind = bytes[from + 1];
  if (kind !== STAR && kind !== SLASH) throw new SyntaxError("stray slash");
  for (let at = from + 2; at < to; at++) {
    const byte = bytes[at];
    if (kind === SLASH && (byte === LINE_FEED || byte === CARRIAGE_RETURN)) return at + 1;
    if (kind === STAR && byte === STAR && bytes[at + 1] === SLASH && at + 1 < to) return at + 2;
  }
  if (kind === STAR) throw new SyntaxError("unclosed comment");
  return to;
}

function stringEnd(bytes: Buffer, from: number, to: number): number {
  // Most strings are short, and calling indexOf costs more than walking them.
  const nearby = Math.min(to, from + 48);
  let at = from + 1;
  for (; at < nearby; at++) {
    if (bytes[at] === QUOTE) return at + 1;
    if (bytes[at] === BACKSLASH) at++;
  }
  for (at = bytes.indexOf(QUOTE, at); at >= 0 && at < to; at = bytes.indexOf(QUOTE, at + 1)) {
    let backslashes = 0;
    while (bytes[at - 1 - backslashes] === BACKSLASH) backslashes++;
    if (backslashes % 2 === 0) return at + 1;
  }
  throw new SyntaxError("unclosed string");
}

function startsWithNumber(bytes: Buffer, bracket: number): boolean {
  const first = bytes[bracket + 1] ?? 0;
  return first === MINUS || (first >= DIGIT_0 && first <= DIGIT_9);
}

function holdsOnlyScalars(bytes: Buffer, from: number, to: number): boolean {
  if (to - from < WORTH_SEARCHING_BYTES) return false;
  const content = bytes.subarray(from, to);
  return !STRUCTURE.some((byte) => content.includes(byte));
}

function containerEnd(bytes: Buffer, from: number, to: number): number {
  let depth = 0;
  let searchedTo = from;
  for (let at = from; at < to; at++) {
    const byte = bytes[at];
    if (byte === QUOTE) at = stringEnd(bytes, at, to) - 1;
    else if (byte === OPEN_BRACE || byte === OPEN_BRACKET) {
      if (++depth > MAX_NESTING) throw new SyntaxError("nested too deeply");
      if (byte === OPEN_BRACE || at < searchedTo || !startsWithNumber(bytes, at)) continue;
      // Native searches pass a vector ten times as fast. No stretch is searched twice.
      const length = bytes.subarray(at, to).indexOf(CLOSE_BRACKET);
      if (length < 0) break;
      searchedTo = at + length;
      if (holdsOnlyScalars(bytes, at + 1, searchedTo)) at = searchedTo - 1;
    } else if (byte === CLOSE_BRACE || byte === CLOSE_BRACKET) {
      if (--depth === 0) return at + 1;
    } else if (byte === SLASH) at = commentEnd(bytes, at, to) - 1;
  }
  throw new SyntaxError("unclosed object or array");
}

const endsScalar = (byte: number | undefined): boolean =>
  byte === COMMA ||
  byte === CLOSE_BRACE ||
  byte === CLOSE_BRACKET ||
  byte === SLASH ||
  isWhitespace(byte);

function valueEnd(bytes: Buffer, from: number, to: number): number {
  const first = bytes[from];
  if (first === QUOTE) return stringEnd(bytes, from, to);
  if (first === OPEN_BRACE || first === OPEN_BRACKET) return containerEnd(bytes, from, to);
  let at = from;
  while (at < to && !endsScalar(bytes[at])) at++;
  if (at === from) throw new SyntaxError("missing value");
  return at;
}

/** The documents of a bulk repeat their keys, and comparing one costs far less than decoding it. */
const recentKeys = new Array<string>(1024).fill("");
const LONGEST_RECENT_KEY = 48;

function keyIn(bytes: Buffer, start: number, end: number): string {
  const length = end - start - 2;
  if (length > LONGEST_RECENT_KEY) return stringOf({ bytes, start, end });
  let hash = 0;
  for (let at = start + 1; at < end - 1; at++) hash = (hash * 31 + (bytes[at] as number)) | 0;
  const place = hash & (recentKeys.length - 1);
  const recent = recentKeys[place] as string;
  let same = recent.length === length;
  for (let at = 0; same && at < length; at++)
    same = recent.charCodeAt(at) === bytes[start + 1 + at];
  if (same) return recent;
  const key = stringOf({ bytes, start, end });
  // An escape or a wider character makes it shorter than its bytes.
  if (key.length === length) recentKeys[place] = key;
  return key;
}

export function memberAt(bytes: Buffer, keyStart: number, to: number): Member {
  if (bytes[keyStart] !== QUOTE) throw new SyntaxError("missing key");
  const keyEnd = stringEnd(bytes, keyStart, to);
  const colon = skipBlank(bytes, keyEnd, to);
  if (bytes[colon] !== COLON) throw new SyntaxError("missing colon");
  const start = skipBlank(bytes, colon + 1, to);
  const key = keyIn(bytes, keyStart, keyEnd);
  return { bytes, start, end: valueEnd(bytes, start, to), key, keyStart };
}

function entries<T extends Json>(
  parent: Json,
  closer: number,
  max: number,
  entryAt: (at: number) => T,
): T[] {
  const { bytes, end } = parent;
  const found: T[] = [];
  let at = skipBlank(bytes, parent.start + 1, end);
  if (at < end && bytes[at] === closer) return found;
  while (at < end) {
    const entry = entryAt(at);
    if (found.push(entry) === max) return found;
    at = skipBlank(bytes, entry.end, end);
    if (at < end && bytes[at] === closer) return found;
    if (bytes[at] !== COMMA) break;
    at = skipBlank(bytes, at + 1, end);
  }
  throw new SyntaxError("missing comma or closing bracket");
}

/** The first `max`. Empty for anything but an object. */
export function members(json: Json | undefined, max = Infinity): Member[] {
  if (!json || !isObject(json)) return [];
  return entries(json, CLOSE_BRACE, max, (at) => memberAt(json.bytes, at, json.end));
}

export function member(json: Json | undefined, key: string): Member | undefined {
  return members(json).find((candidate) => candidate.key === key);
}

/** A lone value counts as a list of one, as it does nearly everywhere in Elasticsearch. */
export function elements(json: Json | undefined, max = Infinity): Json[] {
  if (!json) return [];
  if (!isArray(json)) return [json];
  const { bytes, end } = json;
  return entries(json, CLOSE_BRACKET, max, (start) => ({
    bytes,
    start,
    end: valueEnd(bytes, start, end),
  }));
}

/** A string's content, or any other value as it is spelt: the id `1.50` is not the id `1.5`. */
export function stringOf(json: Json): string {
  if (!isString(json)) return textOf(json);
  const inner = json.bytes.toString("utf8", json.start + 1, json.end - 1);
  return inner.includes("\\") ? JSON.parse(textOf(json)) : inner;
}

function withoutComments({ bytes, start, end }: Json): string {
  const pieces: string[] = [];
  let from = start;
  for (let at = start; at < end; at++) {
    if (bytes[at] === QUOTE) at = stringEnd(bytes, at, end) - 1;
    else if (bytes[at] === SLASH) {
      pieces.push(bytes.toString("utf8", from, at));
      from = commentEnd(bytes, at, end);
      at = from - 1;
    }
  }
  return [...pieces, bytes.toString("utf8", from, end)].join(" ");
}

export function decode(json: Json): unknown {
  const text = textOf(json);
  return JSON.parse(text.includes("/") ? withoutComments(json) : text);
}

/** What cannot be read goes to the cluster unchanged, so that the caller gets its error. */
export function passMalformed(error: unknown): undefined {
  if (error instanceof SyntaxError) return undefined;
  throw error;
}

export function unlessMalformed<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    return passMalformed(error);
  }
}
