import { stringify } from "lossless-json";
import pLimit from "p-limit";
import type { Product } from "../../catalogue/entries.ts";
import { Refusal } from "../refusal.ts";
import type { SidecarClient } from "../sidecar-client.ts";
import type { Uploaded } from "./image-uploader.ts";
import { type ImportSummary, recordFailure } from "./summary.ts";

interface BulkReply {
  items: { index: { _index: string; error?: { reason: string } } }[];
}

interface StoredDocument {
  error?: { reason: string };
  _source?: { lookalike?: { state?: string; error?: string } };
}

const BULKS_AT_ONCE = 2;

/** The writer indexes a batch, then adds to the summary what became of each product. */
export function createBulkWriter(
  client: SidecarClient,
  index: string,
  summary: ImportSummary,
): (batch: Product[], uploaded: Uploaded) => Promise<void> {
  const limit = pLimit(BULKS_AT_ONCE);
  const base = `/${encodeURIComponent(index)}`;

  /** The reply to a bulk is the cluster's own, and says nothing of images. */
  async function readBack(docs: { _index: string; _id: string }[]): Promise<StoredDocument[]> {
    if (docs.length === 0) return [];
    const path = `${base}/_mget?_source_includes=lookalike.state,lookalike.error`;
    try {
      return (await client.cluster<{ docs: StoredDocument[] }>("POST", path, { docs })).docs;
    } catch (error) {
      // Credentials may allow writing but not reading.
      if (!(error instanceof Refusal)) throw error;
      return docs.map(() => ({ error: { reason: error.message } }));
    }
  }

  return async (batch, { problems, originals }) => {
    const body = batch
      .map(({ id, source }) => `${stringify({ index: { _id: id } })}\n${stringify(source)}\n`)
      .join("");
    const { items } = await limit(() => client.cluster<BulkReply>("POST", `${base}/_bulk`, body));
    const written = batch.flatMap(({ id, line }, at) => {
      const { _index = index, error } = items[at]?.index ?? {};
      if (error) recordFailure(summary, "notIndexed", { id, line, cause: error.reason });
      return error ? [] : [{ id, line, _index }];
    });
    summary.indexed += written.length;

    // By concrete index, because a get is refused on an alias of several.
    const stored = await readBack(written.map(({ id, _index }) => ({ _index, _id: id })));
    for (const [at, { id, line }] of written.entries()) {
      const document = stored[at];
      const { state, error } = document?._source?.lookalike ?? {};
      const cause =
        state === "pending" ? `${error ?? "Not finished"} (it will be tried again)` : error;
      const problem = problems.get(id) ?? (cause && { id, line, cause });
      if (state === "ready") summary.firstImage ??= originals.get(id);
      if (problem) recordFailure(summary, "failedImages", problem);
      else if (document?.error) warnOnce(`Images were not checked: ${document.error.reason}`);
      else if (!state) summary.withoutImage++;
    }
  };

  function warnOnce(warning: string): void {
    if (!summary.warnings.includes(warning)) summary.warnings.push(warning);
  }
}
