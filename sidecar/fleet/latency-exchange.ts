/** Followers leave their latency figures in the shared index, and the primary takes them into its history. */
import { z } from "zod";
import type { History, Saved } from "../metrics/history.ts";
import { storedTally } from "../metrics/tally.ts";
import { QUICKLY, type StateIndex, stampOf } from "./state-index.ts";

/** Each follower writes over its oldest report: an hour's worth waits for a primary that is down. */
const REPORTS_KEPT = 720;
const REPORTS_A_LOOK = 100;

const report = z.object({
  name: z.string().max(400),
  rows: z.array(z.object({ start: z.int(), series: z.string().max(40), tally: storedTally })),
});

export function createReporter(
  { client, writing }: StateIndex,
  { id, name }: { id: string; name: string },
): (rows: Saved[]) => Promise<unknown> {
  let sent = 0;
  return (rows) => {
    const document = { kind: "latency", name, rows };
    return client.index({ ...writing, id: `${id}-${sent++ % REPORTS_KEPT}`, document }, QUICKLY);
  };
}

/** Deletes first, so that no report is ever counted twice. */
export async function collectReports(
  { client, name: index }: StateIndex,
  history: History,
): Promise<void> {
  const query = { term: { kind: "latency" } };
  const { hits } = (
    await client.search({ index, query, size: REPORTS_A_LOOK, seq_no_primary_term: true }, QUICKLY)
  ).hits;
  if (hits.length === 0) return;
  const operations = hits.map((hit) => ({ delete: { _id: hit._id, ...stampOf(hit) } }));
  const { items } = await client.bulk({ index, operations }, QUICKLY);
  for (const [at, { _source }] of hits.entries()) {
    const { data } = report.safeParse(_source);
    if (data && items[at]?.delete?.result === "deleted") history.add(data.name, data.rows);
  }
}
