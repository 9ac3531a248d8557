import { type Json, type Member, members } from "./json-spans.ts";

/** Replaces a range of bytes. The edits of one buffer must not overlap. */
export interface Edit {
  start: number;
  end: number;
  text: string | Buffer;
}

export const growthOf = (edits: Edit[]): number =>
  edits.reduce((sum, { start, end, text }) => sum + Buffer.byteLength(text) - (end - start), 0);

/** Copies `bytes` while it applies edits, which come in order and grow it by `growth` in all. */
export class Splicer {
  readonly #bytes: Buffer;
  readonly #edited: Buffer;
  #read = 0;
  #written = 0;

  constructor(bytes: Buffer, growth: number) {
    this.#bytes = bytes;
    this.#edited = Buffer.allocUnsafe(bytes.length + growth);
  }

  apply({ start, end, text }: Edit): void {
    if (start < this.#read) throw new Error("edits overlap");
    const edited = this.#edited;
    const at = this.#written + this.#bytes.copy(edited, this.#written, this.#read, start);
    this.#written =
      at + (typeof text === "string" ? edited.write(text, at) : text.copy(edited, at));
    this.#read = end;
  }

  finish(): Buffer {
    const copied = this.#bytes.copy(this.#edited, this.#written, this.#read);
    // What was never written holds the bytes of other requests.
    if (this.#written + copied < this.#edited.length) throw new Error("edits are missing");
    return this.#edited;
  }
}

export function splice(bytes: Buffer, edits: Edit[]): Buffer {
  if (edits.length === 0) return bytes;
  const splicer = new Splicer(bytes, growthOf(edits));
  for (const edit of edits.toSorted((a, b) => a.start - b.start)) splicer.apply(edit);
  return splicer.finish();
}

export const replace = ({ start, end }: Json, text: string | Buffer): Edit => ({
  start,
  end,
  text,
});

/** Drops some members of an object, and puts `added` (`"key":value`) right after the last one. */
export function editMembers(
  object: Json,
  drop: (member: Member) => boolean,
  added?: string,
  all: Member[] = members(object),
): Edit[] {
  const lastKept = all.findLastIndex((member) => !drop(member));
  const edits: Edit[] = [];
  for (let at = 0; at < lastKept; at++) {
    const [member, next] = [all[at], all[at + 1]];
    if (member && next && drop(member)) {
      edits.push({ start: member.keyStart, end: next.keyStart, text: "" });
    }
  }
  const start = all[lastKept]?.end ?? object.start + 1;
  const end = all.at(-1)?.end ?? start;
  const text = added ? `${lastKept < 0 ? "" : ","}${added}` : "";
  return text || end > start ? [...edits, { start, end, text }] : edits;
}

/** JSON text that `toJson` copies as it is, so that the user's numbers keep their spelling. */
export class RawJson {
  readonly text: string;

  constructor(text: string) {
    this.text = text;
  }
}

export function toJson(value: unknown): string {
  if (value instanceof RawJson) return value.text;
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  if (Array.isArray(value)) return `[${value.map(toJson).join(",")}]`;
  const present = Object.entries(value).filter(([, inner]) => inner !== undefined);
  return `{${present.map(([key, inner]) => `${JSON.stringify(key)}:${toJson(inner)}`).join(",")}}`;
}
