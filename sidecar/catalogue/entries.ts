import type { DecimalMark } from "./csv-types.ts";

/** A product's fields. Numbers are `LosslessNumber`s, which keep the file's spelling. */
export type Source = Record<string, unknown>;

/** `line` is where it starts in the file. A folder's images have none. */
export interface SourceEntry {
  line?: number;
  source: Source;
  /** Set where the id is not one of the fields. */
  id?: string;
}

export interface Product extends SourceEntry {
  id: string;
}

/** Why something was left out. Equal causes are grouped, so what varies goes in `detail`. */
export interface Problem {
  cause: string;
  detail?: string;
  line?: number;
  id?: string;
}

export const problemText = ({ line, cause, detail }: Problem): string =>
  `Line ${line}: ${cause}${detail ? ` (${detail})` : ""}`;

export interface ReadOptions {
  idField?: string;
  /** Dotted paths. Undefined: find them by name. Empty: the products need no images. */
  imageFields?: string[];
  /** Field names that the index uses already. Columns take these spellings. */
  knownFields?: string[];
  textFields?: string[];
  decimalMark?: DecimalMark;
  encoding?: string;
}

/** One file format. `entries` reads from the start each time, so that nothing is held in memory. */
export interface Reader {
  entries(): AsyncIterable<SourceEntry | Problem>;
  warnings: string[];
}
