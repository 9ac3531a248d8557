import { ROOT, type Stored } from "../profiles/stored-shape.ts";
import { type Caller, ClusterRefusal } from "../proxy/caller.ts";
import type { WriteItem } from "../proxy/ndjson.ts";

/** Bounds one reply, which holds every vector of these documents. */
const DOCUMENTS_A_READ = 500;

interface Read {
  found?: boolean;
  _source?: { [ROOT]?: Stored | null };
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
  for (let from = 0; from < items.length; from += DOCUMENTS_A_READ) {
    const page = items.slice(from, from + DOCUMENTS_A_READ);
    const docs = page.map(({ index, id, routing }) => ({ _index: index, _id: id, routing }));
    // Naming the field also brings the vectors that 9.2 otherwise hides.
    const reply = await caller
      .post<{ docs: Read[] }>(`/_mget?_source_includes=${ROOT}`, JSON.stringify({ docs }))
      .catch((error) => (error instanceof ClusterRefusal ? undefined : Promise.reject(error)));
    for (const [at, item] of page.entries()) {
      const read = reply?.docs[at];
      if (read?.found !== undefined) stored.set(item, read._source?.[ROOT] ?? {});
    }
  }
  return stored;
}
