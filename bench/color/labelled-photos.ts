import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { ENGLISH_NAMES, namesByWord, tidyName } from "../../sidecar/color/names.ts";
import { type Item, readDataSet } from "../data-set.ts";

export type Part = "training" | "validation" | "test";
export type SetName = "catalogue" | "thumbnails" | "outfits" | "amateur" | "web-colours";

export interface LabelledPhoto {
  set: SetName;
  /** Its line in items.jsonl, from 0. */
  line: number;
  file: string;
  /** Gives an image that is made from the file, to be used in its place. */
  made?(): Promise<Buffer>;
  color: string;
  part: Part;
}

export const NAMES = Object.keys(ENGLISH_NAMES);

const AMATEUR_LABELS = new URL("./amateur-labels.csv", import.meta.url);

const partOfNumber = (number: number): Part =>
  number % 5 === 0 ? "test" : number % 10 === 1 ? "validation" : "training";

function labellerOf(set: SetName): (item: Item) => { color: unknown; part: Part } {
  if (set === "web-colours") return ({ fields }) => ({ color: fields.colour, part: "test" });
  // The colorways of one design stay together.
  const key = set === "outfits" ? "model" : "id";
  if (set !== "amateur")
    return ({ fields }) => ({ color: fields.colour, part: partOfNumber(Number(fields[key])) });
  const rows = parse<Record<string, string>>(readFileSync(AMATEUR_LABELS), { columns: true });
  const labels = new Map(
    rows.map(({ id, color, split }, at) => {
      const part: Part = split === "test" ? "test" : at % 3 === 0 ? "validation" : "training";
      return [id, { color, part }];
    }),
  );
  return ({ id }) => labels.get(id) ?? { color: undefined, part: "training" };
}

/** Those of `data/<set>` whose color folds into one of the default names. */
export function labelledPhotos(data: string, set: SetName): LabelledPhoto[] {
  const names = namesByWord(ENGLISH_NAMES);
  const labelOf = labellerOf(set);
  return readDataSet(join(data, set)).flatMap((item, line) => {
    const { color: word, part } = labelOf(item);
    const color = names.get(tidyName(`${word}`));
    return color ? [{ set, line, file: item.file, color, part }] : [];
  });
}

/** The same shop's other products. A test photo may be there under another id, so its title rules one out. */
function newToCatalogue(data: string, thumbnails: LabelledPhoto[]): LabelledPhoto[] {
  const catalogue = readDataSet(join(data, "catalogue"));
  const ids = new Set(catalogue.map(({ id }) => id));
  const heldBack = catalogue.filter(({ id }) => partOfNumber(Number(id)) !== "training");
  const titles = new Set(heldBack.map(({ fields }) => fields.title));
  const items = readDataSet(join(data, "thumbnails"));
  return thumbnails.filter(({ line, part }) => {
    const { id, fields } = items[line] as Item;
    return part === "training" && !ids.has(id) && !titles.has(fields.title);
  });
}

/** Leaves out the test photos, and the copies of them that other products have. */
export function photosToLearnFrom(data: string, set: SetName): LabelledPhoto[] {
  const all = labelledPhotos(data, set);
  if (set === "thumbnails") return newToCatalogue(data, all);
  const digestOf = ({ file }: LabelledPhoto): string =>
    createHash("sha256").update(readFileSync(file)).digest("hex");
  const tested = new Set(all.filter(({ part }) => part === "test").map(digestOf));
  return all.filter((photo) => !tested.has(digestOf(photo)));
}
