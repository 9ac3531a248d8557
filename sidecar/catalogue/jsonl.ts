import type { Reader, ReadOptions, Source } from "./entries.ts";
import { isObject } from "./field-paths.ts";
import { readJsonLines } from "./json-lines.ts";
import { readLines } from "./lines.ts";

/** Elasticsearch maps a field by its first value, and compares text letter by letter. */
const quotedPrices = (source: Source, line: number): string[] =>
  Object.entries(source)
    .filter(
      ([key, value]) => /price/i.test(key) && typeof value === "string" && /^\W*\d/.test(value),
    )
    .map(
      ([key, value]) =>
        `${key} is text, so ranges will not work on it unless the index maps it as a number: line ${line} has ${JSON.stringify(value).slice(0, 40)}`,
    );

export function openJsonl(file: string, options: ReadOptions): Reader {
  let warnings: string[] | undefined;
  return {
    get warnings() {
      return warnings ?? [];
    },
    async *entries() {
      for await (const entry of readJsonLines(readLines(file, options.encoding))) {
        if ("cause" in entry) yield entry;
        else if (!isObject(entry.value) || Array.isArray(entry.value))
          yield { line: entry.line, cause: "The line is not a JSON object" };
        else {
          warnings ??= quotedPrices(entry.value, entry.line);
          yield { line: entry.line, source: entry.value };
        }
      }
    },
  };
}
