import { z } from "zod";
import { emptyHistogram, type Histogram, mergeHistogram, summaryOf } from "./histogram.ts";
import { TIMES, type Times } from "./timer.ts";

/** What happened in some stretch of time. It is stored as it is. */
export interface Tally {
  version: 1;
  requests: number;
  errors: number;
  hits: number;
  misses: number;
  deepestQueue: number;
  times: Record<keyof Times, Histogram>;
}

const byTime = <T>(make: (name: keyof Times) => T): Record<keyof Times, T> =>
  Object.fromEntries(TIMES.map((name) => [name, make(name)])) as Record<keyof Times, T>;

const count = z.int().min(0);
const histogram = z.object({ sum: z.number(), bins: z.record(z.string().regex(/^\d+$/), count) });
/** For one that comes from another sidecar. */
export const storedTally: z.ZodType<Tally> = z.object({
  version: z.literal(1),
  requests: count,
  errors: count,
  hits: count,
  misses: count,
  deepestQueue: count,
  times: z.object(byTime(() => histogram)),
});

export const emptyTally = (): Tally => ({
  version: 1,
  requests: 0,
  errors: 0,
  hits: 0,
  misses: 0,
  deepestQueue: 0,
  times: byTime(emptyHistogram),
});

export function mergeTally(into: Tally, other: Tally): Tally {
  for (const name of ["requests", "errors", "hits", "misses"] as const) into[name] += other[name];
  into.deepestQueue = Math.max(into.deepestQueue, other.deepestQueue);
  for (const name of TIMES) mergeHistogram(into.times[name], other.times[name]);
  return into;
}

const spread = z.object({ mean: z.number(), p50: z.number(), p95: z.number(), p99: z.number() });

export const figures = z.object({
  requests: z.int(),
  per_second: z.number(),
  errors: z.int().describe("Replies with a status of 429, or of 500 and above."),
  queue_depth: z.int().describe("The most images that waited for the model, for any kind."),
  cache_hit_rate: z.number().nullable().describe("Of the images of every kind. Null with none."),
  ms: z
    .object(byTime(() => spread))
    .nullable()
    .describe("Null with no request. The stages' means add up to the total's; percentiles do not."),
});
export type Figures = z.infer<typeof figures>;

export function figuresOf(tally: Tally, seconds: number): Figures {
  const { requests, errors, hits, misses, times } = tally;
  return {
    requests,
    per_second: requests / seconds,
    errors,
    queue_depth: tally.deepestQueue,
    cache_hit_rate: hits + misses > 0 ? hits / (hits + misses) : null,
    ms: requests > 0 ? byTime((name) => summaryOf(times[name], requests)) : null,
  };
}
