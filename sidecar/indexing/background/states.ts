import type { Client } from "@elastic/elasticsearch";
import type { CoveredIndex } from "../../profiles/coverage.ts";
import { ROOT } from "../../profiles/stored-shape.ts";
import type { Query } from "./scans.ts";

export interface States {
  ready: number;
  pending: number;
  failed: number;
  /** With no image, or not enriched yet. */
  other: number;
}

/** As of each index's last refresh. */
export async function countStates(
  client: Client,
  targets: { index: CoveredIndex; query?: Query }[],
): Promise<States> {
  const states: States = { ready: 0, pending: 0, failed: 0, other: 0 };
  const named = ["ready", "pending", "failed"].map((state) => [
    state,
    { term: { [`${ROOT}.state`]: state } },
  ]);
  const aggs = {
    states: { filters: { filters: Object.fromEntries(named), other_bucket_key: "other" } },
  };
  type Aggregations = { states: { buckets: Record<keyof States, { doc_count: number }> } };
  for (const { index, query } of targets) {
    const search = { index: index.name, ignore_unavailable: true, size: 0, query, aggs };
    const { aggregations } = await client.search<unknown, Aggregations>(search);
    for (const [state, { doc_count }] of Object.entries(aggregations?.states.buckets ?? {})) {
      states[state as keyof States] += doc_count;
    }
  }
  return states;
}
