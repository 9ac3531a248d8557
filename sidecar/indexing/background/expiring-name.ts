/**
 * A deadline that the cluster checks. It allows no condition beside an external version, and a node
 * that wakes from a freeze runs what had reached it. But it works out date math in an index's name
 * only then, by its own clock, and refuses the request if that leads past the last year that it knows.
 */
import { type Client, errors } from "@elastic/elasticsearch";
import { ROOT } from "../../profiles/stored-shape.ts";

/** Java's calendar ends with the year 999,999,999. */
const YEARS_FROM_1970_TO_THE_END = 1_000_000_000 - 1970;
const SECONDS_A_DAY = 86_400;

/** The sidecar's own clock may differ from it by any amount. */
async function clusterTime(client: Client, index: string, signal: AbortSignal): Promise<number> {
  const clock = { date_range: { field: `${ROOT}.unmapped`, ranges: [{ from: "now" }] } };
  const { aggregations } = await client.search<unknown, { clock: { buckets: [{ from: number }] } }>(
    { index, size: 0, request_cache: false, query: { match_none: {} }, aggs: { clock } },
    { signal },
  );
  if (!aggregations) throw new Error(`no shard of [${index}] told the time`);
  return aggregations.clock.buckets[0].from;
}

/** Names `index` for the next `lifeMs`, and is an error from then on. */
export async function expiringName(
  client: Client,
  index: string,
  lifeMs: number,
  signal: AbortSignal,
): Promise<string> {
  const ends = Math.floor(((await clusterTime(client, index, signal)) + lifeMs) / 1000);
  // In two steps, as each number must fit in 32 bits.
  const sinceThen = `now-${Math.floor(ends / SECONDS_A_DAY)}d-${ends % SECONDS_A_DAY}s`;
  // The format `[]` prints nothing.
  return `<${index.replace(/[{}]/g, "\\$&")}{${sinceThen}+${YEARS_FROM_1970_TO_THE_END}y{[]}}>`;
}

export const hasExpired = (error: unknown): boolean =>
  error instanceof errors.ResponseError && error.body?.error?.type === "date_time_exception";
