import type { Client, estypes } from "@elastic/elasticsearch";
import type { Source } from "../../catalogue/entries.ts";
import { leavesOf } from "../../catalogue/field-paths.ts";
import { openPointInTime, type Page, pagesInOrder } from "../../cluster/point-in-time.ts";
import type { Target } from "../../indexing/background/job-targets.ts";

const PAGE_SIZE = 1_000;
/** The cluster's default result window. */
const MAX_COPIES_A_PAGE = 10_000;

type Hit = estypes.SearchHit<Source>;

interface Reading {
  fields: string[];
  /** Those that have been read already. */
  earlier: Target[];
  signal: AbortSignal;
}

/** Other indices may use an id for another product. */
const keyOf = ({ _id, _source = {} }: Hit): string =>
  JSON.stringify([_id, [...leavesOf(_source)].map(({ path, value }) => `${path} ${value}`).sort()]);

/** During a rebuild two indices hold each product. Asking the cluster needs no memory of them. */
async function copiesOf(
  client: Client,
  hits: Hit[],
  { fields, earlier, signal }: Reading,
): Promise<Set<string>> {
  if (earlier.length === 0) return new Set();
  const should = earlier.map(({ index, query }) => ({
    bool: { filter: [{ term: { _index: index.name } }, query] },
  }));
  const values = hits.map(({ _id }) => `${_id}`);
  const reply = await client.search<Source>(
    {
      index: earlier.map(({ index }) => index.name),
      // The old index of a rebuild may be deleted at any moment.
      ignore_unavailable: true,
      query: { bool: { filter: [{ ids: { values } }, { bool: { should } }] } },
      size: Math.min(MAX_COPIES_A_PAGE, hits.length * earlier.length),
      _source: fields,
    },
    { signal },
  );
  return new Set(reply.hits.hits.map(keyOf));
}

/** A product that an earlier index holds alike has no source here. */
export async function* sourcePages(
  client: Client,
  { index, query }: Target,
  reading: Reading,
): AsyncGenerator<(Source | undefined)[]> {
  const { fields, signal } = reading;
  const { pit, close } = await openPointInTime(client, index.name, signal);
  const shared = {
    query,
    _source: fields,
    track_total_hits: false,
    allow_partial_search_results: false,
  };
  const search = async (page: Page) =>
    (await client.search<Source>({ ...shared, ...page, pit }, { signal })).hits.hits;
  try {
    for await (const hits of pagesInOrder(search, { pageSize: PAGE_SIZE })) {
      const copies = await copiesOf(client, hits, reading);
      yield hits.map((hit) =>
        copies.size > 0 && copies.has(keyOf(hit)) ? undefined : hit._source,
      );
    }
  } finally {
    await close();
  }
}
