import { CsvError, parse } from "csv-parse/sync";
import type { Problem } from "./entries.ts";
import type { Line } from "./lines.ts";

export interface Row {
  line: number;
  cells: string[];
}

const MAX_LINES_IN_A_ROW = 1000;

/**
 * Parses a row at a time. Given the whole file, the parser lets one stray quote swallow the
 * products after it; here that costs its own line, and reading goes on from the next.
 */
export async function* readRows(
  lines: AsyncGenerator<Line>,
  delimiter: string,
): AsyncGenerator<Row | Problem> {
  const ahead: Line[] = [];
  async function peek(offset: number): Promise<Line | undefined> {
    const next = offset < ahead.length ? undefined : await lines.next();
    if (next?.value) ahead.push(next.value);
    return ahead[offset];
  }
  try {
    for (let first = await peek(0); first; first = await peek(0)) {
      let { text } = first;
      let cells = parseLine(text, delimiter);
      let used = 1;
      while (cells === "open" && used < MAX_LINES_IN_A_ROW) {
        const next = await peek(used++);
        if (!next) break;
        text += `\n${next.text}`;
        if (next.text.includes('"')) cells = parseRow(text, delimiter, "strict");
      }
      ahead.splice(0, Array.isArray(cells) ? used : 1);
      yield Array.isArray(cells)
        ? { line: first.line, cells }
        : { line: first.line, cause: "A quote is not closed at the end of its cell" };
    }
  } finally {
    await lines.return(undefined);
  }
}

type Parsed = string[] | "open" | "invalid";

/** Within one line a stray quote is harmless, and usually means inches. */
export function parseLine(text: string, delimiter: string): Parsed {
  const cells = parseRow(text, delimiter, "strict");
  return cells === "invalid" ? parseRow(text, delimiter, "relaxed") : cells;
}

function parseRow(text: string, delimiter: string, quotes: "strict" | "relaxed"): Parsed {
  try {
    const strict = quotes === "strict";
    const rows = parse(text, { delimiter, ltrim: true, rtrim: strict, relax_quotes: !strict });
    return (rows[0] ?? []).map((cell) => cell.trim());
  } catch (error) {
    return error instanceof CsvError && error.code === "CSV_QUOTE_NOT_CLOSED" ? "open" : "invalid";
  }
}
