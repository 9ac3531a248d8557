import type { Client } from "@elastic/elasticsearch";
import type { CoveredIndex } from "../../profiles/coverage.ts";
import { ROOT } from "../../profiles/stored-shape.ts";
import type { Query } from "./scans.ts";

const COMMONEST_ERRORS = 5;

export interface States {
  ready: number;
  pending: number;
  failed: number;
  /** With no image, or not enriched yet. */
  other: number;
  commonest_errors: { error: string; count: number }[];
}

interface Aggregations {
  states: { buckets: Record<string, { doc_count: number }> };
  errors: { buckets: { key: string; doc_count: number }[] };
}

/** As of each index's last refresh. */
export async function countStates(
  client: Client,
  targets: { index: CoveredIndex; query?: Query }[],
): Promise<States> {
  const named = ["ready", "pending", "failed"].map((state) => [
    state,
    { term: { [`${ROOT}.state`]: state } },
  ]);
  const aggs = {
    states: { filters: { filters: Object.fromEntries(named), other_bucket_key: "other" } },
    errors: { terms: { field: `${ROOT}.error`, size: COMMONEST_ERRORS } },
  };
  const index = targets.map((target) => target.index.name);
  const should = targets.map(({ index, query = { match_all: {} } }) => ({
    bool: { filter: [{ term: { _index: index.name } }, query] },
  }));
  const { aggregations } = await client.search<unknown, Aggregations>({
    index,
    ignore_unavailable: true,
    size: 0,
    query: { bool: { should } },
    aggs,
  });
  const count = (state: string): number => aggregations?.states.buckets[state]?.doc_count ?? 0;
  const errors = aggregations?.errors.buckets ?? [];
  return {
    ready: count("ready"),
    pending: count("pending"),
    failed: count("failed"),
    other: count("other"),
    commonest_errors: errors.map(({ key, doc_count }) => ({ error: key, count: doc_count })),
  };
}
