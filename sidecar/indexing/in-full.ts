/** Which documents of a request are worked on. The rest get a marker, at a fraction of the memory. */
import type { WriteItem } from "../proxy/ndjson.ts";
import type { Share } from "./allowance.ts";
import type { Document, Found } from "./documents.ts";
import { someInTurns } from "./in-turns.ts";
import { type Source, sourcesOf } from "./sources.ts";

/** A document with none counts as one. */
const MAX_IMAGES = 20_000;
/** Of images that come inside their URLs. Only where the worker can do the rest. */
const MAX_URL_BYTES = 16 * 2 ** 20;

/** So far, by all the destinations of one request. */
export interface Kept {
  images: number;
  urlBytes: number;
}

interface InFull {
  documents: Document[];
  /** Of each document. */
  sources: Source[][];
  /** The items that are left. They can be gone through once. */
  rest: Iterable<WriteItem>;
}

export async function keepInFull(
  { kept, share }: { kept: Kept; share: Share },
  items: Iterable<WriteItem>,
  read: (item: WriteItem) => Found[],
  deferrable: boolean,
): Promise<InFull> {
  const documents: Document[] = [];
  const sources: Source[][] = [];
  const iterator = items[Symbol.iterator]();
  // Without `return`, so that leaving a loop does not end it.
  const remaining = { [Symbol.iterator]: () => ({ next: () => iterator.next() }) };
  const refused: WriteItem[] = [];

  function keep(item: WriteItem): boolean {
    if (kept.images >= MAX_IMAGES || (deferrable && kept.urlBytes >= MAX_URL_BYTES)) return false;
    const found = read(item);
    const own = found.map(({ document, values }) => sourcesOf(document.layout, values));
    const images = own.reduce((sum, { length }) => sum + Math.max(1, length), 0);
    // A marker would be the last word on this document, so its client is asked to come back.
    if (!deferrable) share.hold("images", images);
    else if (images > 0 && !share.take("images", images)) return false;
    kept.images += images;
    for (const [at, { document }] of found.entries()) {
      documents.push(document);
      sources.push(own[at] as Source[]);
      for (const source of own[at] as Source[])
        if ("url" in source) kept.urlBytes += source.url.length;
    }
    return true;
  }

  await someInTurns(remaining, (item) => !keep(item) && refused.push(item) > 0);

  function* rest(): Generator<WriteItem> {
    yield* refused;
    yield* remaining;
  }

  return { documents, sources, rest: rest() };
}
