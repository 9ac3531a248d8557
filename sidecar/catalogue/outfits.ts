/** Reads a file of outfits: JSON Lines or CSV, with an outfit a line or a product a line. */
import { isLosslessNumber } from "lossless-json";
import { folded } from "../brands/names.ts";
import { LookalikeError } from "../errors.ts";
import { locateHeader } from "./csv-header.ts";
import { isTotal, rowsUnder } from "./csv-rows.ts";
import { type Problem, problemText } from "./entries.ts";
import { essence } from "./field-names.ts";
import { isObject } from "./field-paths.ts";
import { holdsData, readJsonLines } from "./json-lines.ts";
import { type Line, readLines, type TextFile } from "./lines.ts";
import { isRounded, ROUNDED } from "./product-ids.ts";

export interface ListedOutfit {
  items: string[];
  style?: string;
}

export interface OutfitFile {
  outfits: ListedOutfit[];
  /** The lines that were left out. */
  problems: Problem[];
}

/** A line's values by their names. Two columns may have the same name. */
type Entry = { line: number; values: [name: string, value: unknown][] };

const NAMES = {
  list: /^((item|product|article)(id)?s|ids|skus)$/,
  item: /^((item|product|article)(id|sku)?\d*(id)?|sku\d*)$/,
  outfit: /^((outfit|look|set)(id|name|number|no)?|id)$/,
  style: /^(style|label)$/,
};
const is = (kind: keyof typeof NAMES, name: string): boolean => NAMES[kind].test(essence(name));
const holdsIds = (name: string): boolean => is("list", name) || is("item", name);

const refusal = (reason: string): LookalikeError => new LookalikeError("invalid_catalogue", reason);

async function* jsonEntries(lines: AsyncIterable<Line>): AsyncGenerator<Entry | Problem> {
  for await (const entry of readJsonLines(lines)) {
    if ("cause" in entry) {
      yield entry;
      continue;
    }
    const { line, value } = entry;
    if (Array.isArray(value)) yield { line, values: [["items", value]] };
    else if (isObject(value)) yield { line, values: Object.entries(value) };
    else yield { line, cause: "The line is neither a list nor an object" };
  }
}

async function* csvEntries(lines: () => AsyncGenerator<Line>): AsyncGenerator<Entry | Problem> {
  const isKnown = (cell: string): boolean =>
    Object.values(NAMES).some((name) => name.test(essence(cell)));
  const header = await locateHeader(lines(), isKnown);
  if (!header?.cells.some(holdsIds)) {
    throw refusal(
      "The file has no header that names the products' column. Use outfit_id,product_id for a product a row, or items, or item_1,item_2 and so on, for an outfit a row",
    );
  }
  for await (const row of rowsUnder(header, lines())) {
    if ("cause" in row) {
      yield row;
      continue;
    }
    const { line, cells } = row;
    if (isTotal(cells)) yield { line, cause: "The row is a total, not an outfit" };
    else if (cells.slice(header.cells.length).some(Boolean))
      yield { line, cause: "The row has more cells than the header" };
    else yield { line, values: header.cells.map((name, at) => [name, cells[at]]) };
  }
}

const textOf = (value: unknown): string | undefined =>
  typeof value === "string" || isLosslessNumber(value) ? `${value}`.trim() : undefined;

/** `a|b`, `a, b` or `['a', 'b']`. Spaces part ids only where nothing else does. */
function splitIds(cell: string): string[] {
  const bare = cell.replace(/^\[(.*)\]$/s, "$1");
  return bare
    .split(/[|;,\n]/.test(bare) ? /[|;,\n]/ : /\s+/)
    .map((id) => id.trim().replace(/^(["'])(.*)\1$/, "$2"));
}

/** Undefined stands for a value that is no id. */
function idsIn({ values }: Entry): (string | undefined)[] {
  return values
    .filter(([name, value]) => holdsIds(name) && value !== null && value !== undefined)
    .flatMap(([name, value]) => {
      if (Array.isArray(value)) return value.map(textOf);
      return typeof value === "string" && is("list", name) ? splitIds(value) : [textOf(value)];
    })
    .filter((id) => id !== "");
}

/** A title such as `[Draft] Looks` above a CSV header starts with a bracket too. */
async function startsAsJson(lines: AsyncIterable<Line>): Promise<boolean> {
  for await (const { text } of lines) {
    if (holdsData(text)) return /^\s*(\{|\[(?!\p{L}))/u.test(text);
  }
  throw refusal("The file is empty");
}

export async function readOutfits(file: TextFile, encoding?: string): Promise<OutfitFile> {
  const lines = (): AsyncGenerator<Line> => readLines(file, encoding);
  const entries = (await startsAsJson(lines())) ? jsonEntries(lines()) : csvEntries(lines);
  const outfits = new Map<string | number, ListedOutfit>();
  const problems: Problem[] = [];

  function take(entry: Entry): string | undefined {
    const first = (kind: "outfit" | "style"): string | undefined => {
      // A plain `id` beside `outfit_id` is the row's own.
      const named = entry.values.filter(([name]) => is(kind, name));
      return textOf((named.find(([name]) => essence(name) !== "id") ?? named[0])?.[1]) || undefined;
    };
    const ids = idsIn(entry);
    if (ids.length === 0) return "The line names no product under items or product_id";
    if (!ids.every((id) => id !== undefined)) return "An id is neither text nor a number";
    if (ids.some(isRounded)) return ROUNDED;
    const columns = entry.values.filter(([name]) => holdsIds(name));
    const unnumbered = columns
      .map(([name]) => name)
      .filter((name) => is("item", name) && !/\d/.test(name));
    if (new Set(unnumbered.map(essence)).size > 1)
      return `Both ${unnumbered.join(" and ")} could hold the product's id: keep one, or number them as item_1, item_2`;
    const isOneProduct =
      columns.length === 1 && ids.length === 1 && is("item", columns[0]?.[0] ?? "");
    const key = isOneProduct ? first("outfit") : entry.line;
    if (key === undefined) return "The product has no outfit_id";
    const outfit = outfits.get(key) ?? { items: [] };
    const style = first("style");
    if (style && outfit.style && folded(style) !== folded(outfit.style))
      return "The outfit already has another style";
    outfits.set(key, Object.assign(outfit, style && { style: outfit.style ?? style }));
    for (const id of ids) outfit.items.push(id);
    return undefined;
  }

  for await (const entry of entries) {
    const cause = "cause" in entry ? entry.cause : take(entry);
    if (cause) problems.push("cause" in entry ? entry : { line: entry.line, cause });
  }
  if (outfits.size > 0) return { outfits: [...outfits.values()], problems };
  const [problem] = problems;
  throw refusal(`The file holds no outfits${problem ? `. ${problemText(problem)}` : ""}`);
}
