import { CsvError, parse } from "csv-parse/sync";
import type { Problem } from "./entries.ts";
import { isFence, type Line } from "./lines.ts";

export interface Row {
  line: number;
  cells: string[];
}

const MAX_LINES_IN_A_ROW = 1000;

const hasOddQuotes = (text: string): boolean => text.split('"').length % 2 === 0;

/**
 * Parses a row at a time. Given the whole file, the parser lets one stray quote swallow the
 * products after it; here that costs its own line, and reading goes on from the next.
 */
async function* readRows(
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
        // Quotes inside a cell come in pairs. Parsing at each would read a long cell again and again.
        if (hasOddQuotes(next.text)) cells = parseRow(text, delimiter, "strict");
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

/** The rows that hold something, and are not the header again, as on a printed page. */
export async function* rowsUnder(
  header: Row & { delimiter: string },
  lines: AsyncIterable<Line>,
): AsyncGenerator<Row | Problem> {
  async function* body(): AsyncGenerator<Line> {
    for await (const line of lines) if (line.line > header.line) yield line;
  }
  const isFiller = ({ cells }: Row): boolean =>
    !cells.some(Boolean) ||
    (cells.length === 1 && isFence(cells[0] ?? "")) ||
    header.cells.every((cell, column) => cell === cells[column]);
  for await (const row of readRows(body(), header.delimiter))
    if ("cause" in row || !isFiller(row)) yield row;
}

export function isTotal([label = "", ...sums]: string[]): boolean {
  return /^(grand |sub)?totals?:?$/i.test(label) && !sums.some((cell) => /\p{L}/u.test(cell));
}

/** `="007"` and `'007` are how exports keep a spreadsheet from taking a code for a number. */
const unguarded = (cell: string): string => cell.replace(/^="(\d+)"$|^'(0\d{2,}|\d{8,})$/, "$1$2");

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
    return (rows[0] ?? []).map((cell) => unguarded(cell.trim()));
  } catch (error) {
    return error instanceof CsvError && error.code === "CSV_QUOTE_NOT_CLOSED" ? "open" : "invalid";
  }
}
