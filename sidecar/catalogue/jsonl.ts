import { parse } from "lossless-json";
import { messageOf } from "../errors.ts";
import type { Problem, Reader, ReadOptions, SourceEntry } from "./entries.ts";
import { isObject } from "./field-paths.ts";
import { type Line, readLines } from "./lines.ts";

export function openJsonl(file: string, options: ReadOptions): Reader {
  return {
    warnings: [],
    async *entries() {
      for await (const line of readLines(file, options.encoding)) {
        if (line.text.trim()) yield entryOf(line);
      }
    },
  };
}

function entryOf({ line, text }: Line): SourceEntry | Problem {
  try {
    const source = parse(text.trim());
    if (isObject(source) && !Array.isArray(source)) return { line, source };
    return { line, cause: "The line is not a JSON object" };
  } catch (error) {
    return { line, cause: "The line is not valid JSON", detail: messageOf(error) };
  }
}
