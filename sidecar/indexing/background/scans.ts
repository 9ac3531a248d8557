/** Lists documents in the order of their sequence numbers, which makes one number a place to resume. */
import type { Client, estypes } from "@elastic/elasticsearch";
import { openPointInTime, type Page, pagesInOrder } from "../../cluster/point-in-time.ts";
import type { CoveredIndex } from "../../profiles/coverage.ts";
import type { Reference } from "./read-documents.ts";

const IDS_A_SEARCH = 2_000;
const WANTED = "pit_id,hits.hits._id,hits.hits._routing,hits.hits.sort,hits.hits.matched_queries";

export interface Listed extends Reference {
  seqNo: number;
  /** The names of the queries that it matched. */
  matched?: string[];
}

export type Query = estypes.QueryDslQueryContainer;

async function search(client: Client, request: estypes.SearchRequest, signal: AbortSignal) {
  const shared = {
    _source: false,
    track_total_hits: false,
    allow_partial_search_results: false,
    sort: ["_seq_no"],
  };
  const reply = await client.search({ ...shared, ...request, filter_path: WANTED }, { signal });
  if (request.pit && reply.pit_id) request.pit.id = reply.pit_id;
  return reply.hits?.hits ?? [];
}

const listedOf = (hits: estypes.SearchHit[], seqNoAt = 0): Listed[] =>
  hits.map(({ _id, _routing, sort, matched_queries }) => ({
    id: `${_id}`,
    routing: _routing,
    seqNo: Number(sort?.[seqNoAt]),
    matched: matched_queries as string[] | undefined,
  }));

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
  const before = scan.bestFirst ? ["_score"] : [];
  const { pit, close } = await openPointInTime(client, index, signal);
  // Renewed by the clock, because a throttled job may take an hour over one search's worth.
  const renew = setInterval(() => {
    client.search({ size: 0, track_total_hits: false, pit }).catch(() => {});
  }, 4 * 60_000);
  try {
    const next = (page: Page) => search(client, { pit, query, ...page }, signal);
    for await (const hits of pagesInOrder(next, { before, pageSize: IDS_A_SEARCH }))
      yield* pagesOf(listedOf(hits, before.length), pageSize);
  } finally {
    clearInterval(renew);
    await close();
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
    const hits = await search(client, { index, preference, query, search_after, size }, signal);
    if (hits.length === 0) return;
    search_after = hits.at(-1)?.sort;
    yield listedOf(hits);
  }
}

/** For a query that matches only a few. */
export async function listOnce(
  client: Client,
  { name: index }: CoveredIndex,
  query: Query,
  signal: AbortSignal,
): Promise<Listed[]> {
  return listedOf(await search(client, { index, query }, signal));
}

export async function highestSeqNo(
  client: Client,
  { name: index }: CoveredIndex,
  shard: number,
  signal: AbortSignal,
): Promise<number> {
  const request = {
    index,
    preference: `_shards:${shard}`,
    size: 1,
    sort: [{ _seq_no: "desc" as const }],
  };
  return listedOf(await search(client, request, signal))[0]?.seqNo ?? -1;
}
