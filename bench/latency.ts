import { quantile } from "simple-statistics";
import type { Send } from "./stage.ts";

/** The JVM keeps getting faster for thousands of requests. */
const WARM_UP_REQUESTS = 3000;
const TIMED_REQUESTS = 1500;

export interface Case {
  name: string;
  send: Send;
  path: string;
  bodies: string[];
}

async function timed({ send, path, bodies }: Case, at: number): Promise<number> {
  const started = performance.now();
  await send("POST", path, bodies[at % bodies.length]);
  return performance.now() - started;
}

function rowOf(name: string, times: number[]): object {
  const at = (share: number): number => Number(quantile(times, share).toFixed(2));
  return { search: name, "p50 ms": at(0.5), "p99 ms": at(0.99) };
}

/** One request at a time. The cases take turns, so that all meet the same machine. */
export async function latencies(cases: Case[]): Promise<object[]> {
  const times = cases.map((): number[] => []);
  for (let at = 0; at < WARM_UP_REQUESTS + TIMED_REQUESTS; at++) {
    for (const [which, each] of cases.entries()) times[which]?.push(await timed(each, at));
  }
  return cases.map(({ name }, which) => rowOf(name, times[which]?.slice(WARM_UP_REQUESTS) ?? []));
}

/** Each body once, for searches that a cache would answer the second time. */
export async function firstTimeLatency(each: Case): Promise<object> {
  const times: number[] = [];
  for (const at of each.bodies.keys()) times.push(await timed(each, at));
  return rowOf(each.name, times);
}
