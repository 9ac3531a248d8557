import { parse } from "lossless-json";
import { LookalikeError, messageOf } from "../errors.ts";
import type { Problem } from "./entries.ts";
import { isFence, type Line } from "./lines.ts";

/** No line of JSON starts like a comment, so skipping one can lose nothing. */
export const holdsData = (text: string): boolean => !/^\s*($|#|\/\/)/.test(text) && !isFence(text);

/** A list of objects or of lists, or a value that is spread over several lines. */
const WHOLE_FILE_VALUE = /^\s*([[{]\s*$|\[\s*[[{])/;
/** Python writes these, although JSON has no such numbers. */
const NOT_A_NUMBER = /[:,[]\s*-?(NaN|Infinity)\s*[,}\]]/;

/** Numbers come as `LosslessNumber`s. */
export async function* readJsonLines(
  lines: AsyncIterable<Line>,
): AsyncGenerator<{ line: number; value: unknown } | Problem> {
  let isFirst = true;
  for await (const { line, text } of lines) {
    if (!holdsData(text)) continue;
    if (isFirst && WHOLE_FILE_VALUE.test(text)) {
      const reason = `Line ${line}: the file is one JSON value. Put each entry on a line of its own, as jq -c '.[]' does`;
      throw new LookalikeError("invalid_catalogue", reason);
    }
    isFirst = false;
    try {
      yield { line, value: parse(text.trim()) };
    } catch (error) {
      const detail = NOT_A_NUMBER.test(text) ? "write null for NaN or Infinity" : messageOf(error);
      yield { line, cause: "The line is not valid JSON", detail };
    }
  }
}
