import pLimit from "p-limit";
import { ROOT, type Stored } from "../profiles/stored-shape.ts";
import { type Caller, ClusterRefusal } from "../proxy/caller.ts";
import type { WriteItem } from "../proxy/ndjson.ts";
import { wellFormed } from "./well-formed.ts";

/** A reply holds every vector of these documents, and is decoded at a stretch. */
const DOCUMENTS_A_READ = 100;
const READS_AT_ONCE = 4;

interface Read {
  found?: boolean;
  _source?: { [ROOT]?: unknown };
}

/**
 * What the documents that updates will merge into hold now, read in real time as the caller.
 * One that cannot be read, as with a write-only key, is left out.
 */
export async function readStored(
  caller: Caller,
  items: WriteItem[],
): Promise<Map<WriteItem, Stored>> {
  const stored = new Map<WriteItem, Stored>();
  const pages = Array.from({ length: Math.ceil(items.length / DOCUMENTS_A_READ) }, (_, at) =>
    items.slice(at * DOCUMENTS_A_READ, (at + 1) * DOCUMENTS_A_READ),
  );
  await pLimit(READS_AT_ONCE).map(pages, async (page) => {
    const docs = page.map(({ index, id, routing }) => ({ _index: index, _id: id, routing }));
    // Naming the field also brings the vectors that 9.2 otherwise hides.
    const reply = await caller
      .post<{ docs: Read[] }>(`/_mget?_source_includes=${ROOT}`, JSON.stringify({ docs }))
      .catch((error) => (error instanceof ClusterRefusal ? undefined : Promise.reject(error)));
    for (const [at, item] of page.entries()) {
      const read = reply?.docs[at];
      if (read?.found !== undefined) stored.set(item, wellFormed(read._source?.[ROOT]));
    }
  });
  return stored;
}
