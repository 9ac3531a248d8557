import { createHash } from "node:crypto";
import { isLosslessNumber, stringify } from "lossless-json";
import type { Problem, Product, SourceEntry } from "./entries.ts";
import { imagesOf, leavesOf } from "./field-paths.ts";

/** Elasticsearch refuses a whole bulk for one longer id. */
const MAX_ID_BYTES = 512;

/** What a spreadsheet makes of a long number. Its last digits are lost. */
export const isRounded = (id: string): boolean => /^\d([.,]\d+)?E\+\d+$/.test(id);
export const ROUNDED = "A spreadsheet has rounded an id: save the column as text";

/** Gives each entry its id. Of products with the same id, the first is kept. */
export async function* identify(
  entries: AsyncIterable<SourceEntry | Problem>,
  idField: string | undefined,
  imageFields: string[],
): AsyncGenerator<Product | Problem> {
  const firstLines = new Map<string, number | undefined>();
  const repeats = new Map<string, number>();

  /** Made from the images alone, so that it outlives a change of price or of order. */
  function madeUpId({ source }: SourceEntry): string {
    const images = imagesOf(source, imageFields).map((image) => image.value);
    const basis = stringify(images.length > 0 ? images : source) ?? "";
    const hash = createHash("sha256").update(basis).digest("hex").slice(0, 20);
    const count = (repeats.get(hash) ?? 0) + 1;
    repeats.set(hash, count);
    return count === 1 ? hash : `${hash}-${count}`;
  }

  for await (const entry of entries) {
    if ("cause" in entry) {
      yield entry;
      continue;
    }
    const { line, source } = entry;
    const id = entry.id ?? (idField ? givenId(entry, idField) : madeUpId(entry));
    if (!id) {
      yield { line, cause: `The product has no ${idField}` };
    } else if (isRounded(id)) {
      yield { line, cause: ROUNDED, detail: id };
    } else if (Buffer.byteLength(id) > MAX_ID_BYTES) {
      yield { line, cause: `The id is longer than ${MAX_ID_BYTES} bytes`, detail: id.slice(0, 80) };
    } else if (firstLines.has(id)) {
      yield { line, id, cause: "The id is repeated", detail: `kept line ${firstLines.get(id)}` };
    } else {
      firstLines.set(id, line);
      // Elasticsearch refuses a document that holds a field of this name.
      delete source._id;
      yield { line, id, source };
    }
  }
}

function givenId({ source }: SourceEntry, idField: string): string | undefined {
  const value = [...leavesOf(source)].find((leaf) => leaf.path === idField)?.value;
  return typeof value === "string" || isLosslessNumber(value) ? String(value).trim() : undefined;
}
