import { existsSync } from "node:fs";
import { stat } from "node:fs/promises";
import { dirname, extname, join, resolve } from "node:path";
import { LookalikeError, messageOf } from "../errors.ts";
import { openCsv } from "./csv.ts";
import {
  type Problem,
  type Product,
  problemText,
  type Reader,
  type ReadOptions,
} from "./entries.ts";
import { findByRole, findNamed, isImageName } from "./field-names.ts";
import { openFolder } from "./folder.ts";
import { openJsonl } from "./jsonl.ts";
import { identify } from "./product-ids.ts";
import { type Survey, survey } from "./survey.ts";

export interface Catalogue extends Pick<Survey, "total" | "fields"> {
  /** What the paths of local images are relative to. */
  folder: string;
  imageFields: string[];
  warnings: string[];
  products(): AsyncGenerator<Product | Problem>;
}

/** Throws for what is wrong with the whole file. `products` reports what is wrong with a line. */
export async function openCatalogue(path: string, options: ReadOptions = {}): Promise<Catalogue> {
  const { reader, folder } = await openReader(path, options);
  const { total, fields, firstProblem } = await survey(reader);
  const refusal = (reason: string) => new LookalikeError("invalid_catalogue", `${path} ${reason}`);
  if (fields.size === 0) {
    throw refusal(`holds no products${firstProblem ? `. ${problemText(firstProblem)}` : ""}`);
  }

  const names = [...fields.keys()];
  const itHas = `Its fields are ${names.join(", ")}`;
  const idField = options.idField ? findNamed(names, options.idField) : findByRole(names, "id");
  if (options.idField && !idField) throw refusal(`has no field ${options.idField}. ${itHas}`);

  const texts = names.filter((name) => fields.get(name)?.has("text"));
  const imageFields =
    options.imageFields?.flatMap((name) => findNamed(texts, name) ?? []) ??
    texts.filter(isImageName);
  if (imageFields.length === 0 && options.imageFields?.length !== 0) {
    throw refusal(
      options.imageFields
        ? `has no images in ${options.imageFields.join(" or ")}, which the index's profile or --image-field names. ${itHas}`
        : `has no images under a usual name: give --image-field. ${itHas}`,
    );
  }

  const products = () => identify(reader.entries(), idField, imageFields);
  return { total, fields, folder, imageFields, warnings: reader.warnings, products };
}

async function openReader(
  path: string,
  options: ReadOptions,
): Promise<{ reader: Reader; folder: string }> {
  const stats = await stat(path).catch((cause) => {
    throw new LookalikeError("invalid_catalogue", `Cannot read ${path}: ${messageOf(cause)}`);
  });
  if (stats.isDirectory()) {
    const items = join(path, "items.jsonl");
    const reader = existsSync(items) ? openJsonl(items, options) : await openFolder(path, options);
    return { reader, folder: resolve(path) };
  }
  const folder = resolve(dirname(path));
  switch (extname(path).toLowerCase()) {
    case ".jsonl":
    case ".ndjson":
    case ".json":
      return { reader: openJsonl(path, options), folder };
    case ".csv":
    case ".tsv":
    case ".txt":
      return { reader: await openCsv(path, options), folder };
    default:
      throw new LookalikeError(
        "invalid_catalogue",
        `Cannot import ${path}: give a folder, or a .jsonl, .ndjson, .csv, .tsv or .txt file. Save a spreadsheet as "CSV UTF-8"`,
      );
  }
}
