/** Reads an index as it is at one moment, in the same way on both engines. */
import { isDeepStrictEqual } from "node:util";
import type { Client, estypes } from "@elastic/elasticsearch";
import { supportedEngine } from "./engine.ts";

/** Each search renews it. */
const KEEP_ALIVE = "10m";

export interface PointInTime {
  /** A search's `pit` section. */
  pit: { id: string; keep_alive: string };
  /** Never fails: a point in time also expires by itself. */
  close(): Promise<unknown>;
}

export async function openPointInTime(
  client: Client,
  index: string,
  signal: AbortSignal,
): Promise<PointInTime> {
  const keep_alive = KEEP_ALIVE;
  if ((await supportedEngine(client)).name === "Elasticsearch") {
    const { id } = await client.openPointInTime({ index, keep_alive }, { signal });
    const pit = { id, keep_alive };
    return { pit, close: () => client.closePointInTime({ id: pit.id }).catch(() => {}) };
  }
  const path = "/_search/point_in_time";
  const { pit_id } = await client.transport.request<{ pit_id: string }>(
    {
      method: "POST",
      path: `/${encodeURIComponent(index)}${path}`,
      querystring: { keep_alive, allow_partial_pit_creation: false },
    },
    { signal },
  );
  const closing = { method: "DELETE", path, body: { pit_id: [pit_id] } };
  return {
    pit: { id: pit_id, keep_alive },
    close: () => client.transport.request(closing).catch(() => {}),
  };
}

export interface Page {
  sort: string[];
  search_after?: estypes.SortResults;
  size: number;
}

interface SortedHit {
  _id?: string;
  _routing?: string;
  sort?: estypes.SortResults;
}

/**
 * Every hit of a search in a point in time, once, by `before` and then by sequence number. Shards
 * use the same numbers, and OpenSearch breaks no ties. So a page starts with the last one's final
 * number again, and the hits that were seen are left out.
 */
export async function* pagesInOrder<Hit extends SortedHit>(
  search: (page: Page) => Promise<Hit[]>,
  {
    before = [],
    pageSize,
    limit = Infinity,
  }: { before?: string[]; pageSize: number; limit?: number },
): AsyncGenerator<Hit[]> {
  const sort = [...before, "_seq_no"];
  const placeOf = (hit?: Hit): estypes.SortResults => hit?.sort?.slice(0, sort.length) ?? [];
  let tied: Hit[] = [];
  for (let taken = 0; taken < limit; ) {
    const search_after = tied[0] && placeOf(tied[0]).with(-1, Number(placeOf(tied[0]).at(-1)) - 1);
    const size = Math.min(pageSize, limit - taken);
    const hits = (await search({ sort, search_after, size: size + tied.length }))
      .filter(
        (hit) => !tied.some(({ _id, _routing }) => _id === hit._id && _routing === hit._routing),
      )
      .slice(0, size);
    if (hits.length > 0) yield hits;
    if (hits.length < size) return;
    taken += size;
    const last = placeOf(hits.at(-1));
    tied = [...tied, ...hits].filter((hit) => isDeepStrictEqual(placeOf(hit), last));
  }
}
