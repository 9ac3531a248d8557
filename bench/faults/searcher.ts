import { randomUUID } from "node:crypto";
import type { Call, Reply } from "./http.ts";
import type { Rig } from "./rig.ts";

const TIMEOUT_MS = 10_000;

/** Whether a search's photo is on the image host, or in the request. */
export type PhotoKind = "url" | "image";

export interface SearchCounts {
  answered: number;
  failed: number;
  /** Of either sort: those that failed with no fault to excuse it. */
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
  /** Undefined in the calm. */
  let fault: { spares: PhotoKind[] } | undefined;
  const inFlight = new Set<Promise<void>>();
  let photosSent = 0;

  const blame = (what: string, reply: Reply<Result>): void =>
    void counts.wronglyFailed.push(`${what} failed: ${JSON.stringify(reply).slice(0, 300)}`);

  /** The returned function tells whether one sidecar has been running ever since. */
  function watchSidecar(): () => boolean {
    const serving = rig.sidecar.servingPid();
    return () => serving !== undefined && serving === rig.sidecar.servingPid();
  }

  async function clusterServes(): Promise<boolean> {
    const replies = await Promise.all(rig.runningNodes().map((node) => search(node, query)));
    return replies.length > 0 && replies.every(isWhole);
  }

  async function ordinary(call: Call): Promise<void> {
    const [isCalm, keptRunning] = [!fault, watchSidecar()];
    const servedBefore = await clusterServes();
    const started = performance.now();
    const reply = await search(call, query);
    if (isWhole(reply)) {
      counts.answered++;
      counts.slowestMs = Math.max(counts.slowestMs, performance.now() - started);
      return;
    }
    counts.failed++;
    if (isCalm || (keptRunning() && servedBefore && (await clusterServes())))
      blame("an ordinary search", reply);
  }

  async function byPhoto(call: Call): Promise<void> {
    const [begunIn, keptRunning] = [fault, watchSidecar()];
    const { newUrl, pictureAt, files } = rig.photos;
    const kind: PhotoKind = photosSent++ % 2 === 0 ? "url" : "image";
    const url = newUrl();
    const photo = kind === "url" ? url : files[pictureAt(url)]?.toString("base64");
    const reply = await search(call, { lookalike: { [kind]: photo } });
    counts.byPhoto[isWhole(reply) ? "answered" : "failed"]++;
    if (!isWhole(reply) && (!begunIn || (begunIn.spares.includes(kind) && keptRunning())))
      blame(`a search by ${kind}`, reply);
  }

  const tracked = (send: (call: Call) => Promise<void>) => (call: Call) => {
    const sent = send(call).finally(() => inFlight.delete(sent));
    inFlight.add(sent);
    return sent;
  };

  /** The searches of the calm end first, so that `harm` can neither fail one nor excuse it. */
  async function during(spares: PhotoKind[], harm: () => Promise<void>): Promise<void> {
    fault = { spares };
    await Promise.all(inFlight);
    await harm();
    fault = undefined;
  }

  /** Gives the sidecar one more name to look up and remember. */
  async function elsewhere(call: Call): Promise<void> {
    await call("POST", `/${randomUUID()}/_search`, { query }, { timeoutMs: TIMEOUT_MS });
  }

  return { counts, ordinary: tracked(ordinary), byPhoto: tracked(byPhoto), elsewhere, during };
}
