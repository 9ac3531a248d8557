/** Lists documents in the order of their sequence numbers, which makes one number a place to resume. */
import type { Client, estypes } from "@elastic/elasticsearch";
import type { CoveredIndex } from "../../profiles/coverage.ts";
import type { Reference } from "./read-documents.ts";

const KEEP_ALIVE = "10m";
const BEST_FIRST = ["_score", "_seq_no"];
const IDS_A_SEARCH = 2_000;
const WANTED = "pit_id,hits.hits._id,hits.hits._routing,hits.hits.sort,hits.hits.matched_queries";

export interface Listed extends Reference {
  seqNo: number;
  /** The names of the queries that it matched. */
  matched?: string[];
}

export type Query = estypes.QueryDslQueryContainer;

async function list(client: Client, search: estypes.SearchRequest, signal: AbortSignal) {
  const seqNoAt = search.sort === BEST_FIRST ? 1 : 0;
  const shared = {
    _source: false,
    track_total_hits: false,
    allow_partial_search_results: false,
    sort: ["_seq_no"],
  };
  const reply = await client.search({ ...shared, ...search, filter_path: WANTED }, { signal });
  const hits = reply.hits?.hits ?? [];
  const listed = hits.map(
    ({ _id, _routing, sort, matched_queries }): Listed => ({
      id: `${_id}`,
      routing: _routing,
      seqNo: Number(sort?.[seqNoAt]),
      matched: matched_queries as string[] | undefined,
    }),
  );
  return { listed, last: hits.at(-1)?.sort, pitId: reply.pit_id } as const;
}

function* pagesOf(listed: Listed[], size: number): Generator<Listed[]> {
  for (let from = 0; from < listed.length; from += size) yield listed.slice(from, from + size);
}

interface Scan {
  query: Query;
  pageSize: number;
  signal: AbortSignal;
}

/**
 * Every document that matches at the start, once. A write only raises a document's number, so a scan
 * that is started again from its last one misses nothing. `bestFirst` gives that up, for samples.
 */
export async function* snapshotPages(
  client: Client,
  { name: index }: CoveredIndex,
  scan: Scan & { bestFirst?: boolean },
): AsyncGenerator<Listed[]> {
  const { query, pageSize, signal } = scan;
  const order = scan.bestFirst && { sort: BEST_FIRST };
  let { id } = await client.openPointInTime({ index, keep_alive: KEEP_ALIVE }, { signal });
  // Renewed by the clock, because a throttled job may take an hour over one search's worth.
  const renew = setInterval(() => {
    client
      .search({ size: 0, track_total_hits: false, pit: { id, keep_alive: KEEP_ALIVE } })
      .catch(() => {});
  }, 4 * 60_000);
  try {
    for (let search_after: estypes.SortResults | undefined; ; ) {
      const pit = { id, keep_alive: KEEP_ALIVE };
      const {
        listed,
        last,
        pitId = id,
      } = await list(client, { pit, query, ...order, search_after, size: IDS_A_SEARCH }, signal);
      if (!last) return;
      [id, search_after] = [pitId, last];
      yield* pagesOf(listed, pageSize);
    }
  } finally {
    clearInterval(renew);
    // It expires by itself if this fails.
    await client.closePointInTime({ id }).catch(() => {});
  }
}

/** What matches as of each search. Across shards two documents may share a number, and one be missed. */
export async function* livePages(
  client: Client,
  { name: index }: CoveredIndex,
  scan: Scan & { shard?: number },
): AsyncGenerator<Listed[]> {
  const { query, pageSize: size, shard, signal } = scan;
  const preference = shard === undefined ? undefined : `_shards:${shard}`;
  for (let search_after: estypes.SortResults | undefined; ; ) {
    const { listed, last } = await list(
      client,
      { index, preference, query, search_after, size },
      signal,
    );
    if (!last) return;
    search_after = last;
    yield listed;
  }
}

/** For a query that matches only a few. */
export async function listOnce(
  client: Client,
  { name: index }: CoveredIndex,
  query: Query,
  signal: AbortSignal,
): Promise<Listed[]> {
  return (await list(client, { index, query }, signal)).listed;
}

export async function highestSeqNo(
  client: Client,
  { name: index }: CoveredIndex,
  shard: number,
  signal: AbortSignal,
): Promise<number> {
  const search = {
    index,
    preference: `_shards:${shard}`,
    size: 1,
    sort: [{ _seq_no: "desc" as const }],
  };
  return (await list(client, search, signal)).listed[0]?.seqNo ?? -1;
}
