/** The queue of unfinished documents is their own markers. These queries read it. */
import type { Client, estypes } from "@elastic/elasticsearch";
import type { CoveredIndex } from "../../profiles/coverage.ts";
import { ROOT, type Stored, WAITING, waitingIn } from "../../profiles/stored-shape.ts";
import type { Query } from "./scans.ts";

const unfinishedQuery: Query = {
  bool: {
    should: [{ term: { [`${ROOT}.state`]: "pending" } }, { exists: { field: `${WAITING}.due` } }],
  },
};
const dueBy = (time: number): Query => ({
  bool: { must_not: { range: { [`${WAITING}.due`]: { gt: time } } } },
});

/** What the worker should take now. `isDue` asks the same of one document. */
export const dueNow = (): Query => ({ bool: { filter: [unfinishedQuery, dueBy(Date.now())] } });

/** The barest marker names no host, and counts as host 0. */
export const onHost = (host: number): Query =>
  host === 0
    ? { bool: { must_not: { range: { [`${WAITING}.host`]: { gt: 0 } } } } }
    : { term: { [`${WAITING}.host`]: host } };

export function isDue(stored: Stored | undefined): boolean {
  const due = waitingIn(stored)?.due;
  return due ? due <= Date.now() : stored?.state === "pending";
}

/** Undefined when nothing is unfinished. A host whose documents are not due yet is left out. */
export async function hostsWithWork(
  client: Client,
  { name: index }: CoveredIndex,
  signal: AbortSignal,
): Promise<number[] | undefined> {
  const hosts = { terms: { field: `${WAITING}.host`, missing: 0, size: 1_000 } };
  const aggs = { due: { filter: dueBy(Date.now()), aggs: { hosts } } };
  type Aggregations = { due: { hosts: { buckets: { key: number }[] } } };
  const reply = await client.search<unknown, Aggregations>(
    { index, size: 0, track_total_hits: 1, query: unfinishedQuery, aggs },
    { signal },
  );
  if ((reply.hits.total as estypes.SearchTotalHits).value === 0) return undefined;
  return reply.aggregations?.due.hosts.buckets.map(({ key }) => Number(key));
}
