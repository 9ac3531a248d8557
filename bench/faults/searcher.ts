import { randomUUID } from "node:crypto";
import type { Call, Reply } from "./http.ts";
import type { Rig } from "./rig.ts";

const TIMEOUT_MS = 10_000;

export interface SearchCounts {
  answered: number;
  failed: number;
  /** Ordinary ones that failed in a running sidecar, while every running node could serve them. */
  wronglyFailed: string[];
  /** Of the ordinary ones that were answered. */
  slowestMs: number;
  byPhoto: { answered: number; failed: number };
}

type Result = { _shards?: { failed: number } };
const isWhole = ({ status, body }: Reply<Result>): boolean =>
  status === 200 && body._shards?.failed === 0;

export function createSearcher(rig: Rig, index: string) {
  const counts: SearchCounts = {
    answered: 0,
    failed: 0,
    wronglyFailed: [],
    slowestMs: 0,
    byPhoto: { answered: 0, failed: 0 },
  };
  // Every node has every shard, so with `_local` it needs no other.
  const search = (call: Call, query: object): Promise<Reply<Result>> =>
    call("POST", `/${index}/_search?preference=_local`, { query }, { timeoutMs: TIMEOUT_MS });
  const query = { range: { price: { gte: 10 } } };

  async function clusterServes(): Promise<boolean> {
    const replies = await Promise.all(rig.runningNodes().map((node) => search(node, query)));
    return replies.length > 0 && replies.every(isWhole);
  }

  async function ordinary(call: Call): Promise<void> {
    const serving = rig.sidecar.servingPid();
    const servedBefore = await clusterServes();
    const started = performance.now();
    const reply = await search(call, query);
    if (isWhole(reply)) {
      counts.answered++;
      counts.slowestMs = Math.max(counts.slowestMs, performance.now() - started);
      return;
    }
    counts.failed++;
    if (serving && serving === rig.sidecar.servingPid() && servedBefore && (await clusterServes()))
      counts.wronglyFailed.push(JSON.stringify(reply).slice(0, 300));
  }

  async function byPhoto(call: Call): Promise<void> {
    const reply = await search(call, { lookalike: { url: rig.photos.newUrl() } });
    counts.byPhoto[isWhole(reply) ? "answered" : "failed"]++;
  }

  /** Gives the sidecar one more name to look up and remember. */
  async function elsewhere(call: Call): Promise<void> {
    await call("POST", `/${randomUUID()}/_search`, { query }, { timeoutMs: TIMEOUT_MS });
  }

  return { counts, ordinary, byPhoto, elsewhere };
}
