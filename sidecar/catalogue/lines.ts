import { createReadStream } from "node:fs";
import { setImmediate } from "node:timers/promises";
import { LookalikeError, messageOf } from "../errors.ts";

export interface Line {
  line: number;
  text: string;
}

/** A path, or what was uploaded. */
export type TextFile = string | Buffer;

const CHUNK_BYTES = 16 * 1024;
/** Room for a product with its images inline. */
const MAX_LINE_LENGTH = 100_000_000;

/** Other requests are served between two chunks, as when a file is read. */
async function* chunksOf(bytes: Buffer): AsyncGenerator<Buffer> {
  for (let from = 0; from < bytes.length; from += CHUNK_BYTES)
    yield await setImmediate(bytes.subarray(from, from + CHUNK_BYTES));
}

/** Around text that was copied from a chat or a wiki. */
export const isFence = (text: string): boolean => /^\s*```\w*\s*$/.test(text);

/** Not `node:readline`, which on newer Node also breaks at U+2028, a legal character in JSON. */
async function* decode(file: TextFile, encoding: string, fatal: boolean): AsyncGenerator<Line> {
  const decoder = new TextDecoder(encoding, { fatal });
  let [line, unfinished, afterCr] = [0, "", false];
  for await (const chunk of typeof file === "string" ? createReadStream(file) : chunksOf(file)) {
    const decoded = decoder.decode(chunk, { stream: true });
    // The last chunk may have ended in the middle of a CRLF.
    const texts = (afterCr ? decoded.replace(/^\n/, "") : decoded).split(/\r\n?|\n/);
    afterCr = decoded.endsWith("\r");
    texts[0] = unfinished + texts[0];
    unfinished = texts.pop() ?? "";
    for (const text of texts) yield { line: ++line, text };
    if (unfinished.length > MAX_LINE_LENGTH)
      throw new Error(`line ${line + 1} has over ${MAX_LINE_LENGTH} characters`);
  }
  unfinished += decoder.decode();
  if (unfinished) yield { line: ++line, text: unfinished };
}

/** The decoder does not say where it failed, but a lenient one leaves a mark there. */
async function undecodableLine(file: TextFile, encoding: string): Promise<number> {
  for await (const { line, text } of decode(file, encoding, false))
    if (text.includes("\ufffd")) return line;
  return 1;
}

export async function* readLines(file: TextFile, encoding = "utf-8"): AsyncGenerator<Line> {
  try {
    yield* decode(file, encoding, true);
  } catch (cause) {
    const reason =
      (cause as NodeJS.ErrnoException).code === "ERR_ENCODING_INVALID_ENCODED_DATA"
        ? `line ${await undecodableLine(file, encoding)} is not ${encoding} text. Save it as UTF-8, or give its encoding (--encoding), such as windows-1252 or utf-16`
        : messageOf(cause);
    const name = typeof file === "string" ? file : "the file";
    throw new LookalikeError("invalid_catalogue", `Cannot read ${name}: ${reason}`, { cause });
  }
}
