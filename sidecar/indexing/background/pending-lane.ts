import { LRUCache } from "lru-cache";
import { pMapIterable } from "p-map";
import { type CoveredIndex, withLayout } from "../../profiles/coverage.ts";
import { STANDBY_HOST, standbyOf } from "../../profiles/stored-shape.ts";
import type { Background } from "./background.ts";
import { fetchingPage } from "./fetching-page.ts";
import { dueNow, isDue, onHost } from "./pending-queue.ts";
import { type Listed, livePages } from "./scans.ts";

/** Then the lane goes to a host that has waited longer. */
const LANE_MS = 30_000;
const PAGE_SIZE = 48;
const PAGES_AT_ONCE = 2;
/** A document that looks finished may have been read from a replica that is behind. */
const READ_AGAIN_MS = 10_000;

/** Among several sidecars, a search lists the others' documents too. */
const LISTED_AMONG_SEVERAL = 1_000;

/**
 * Works on the documents of one index that wait for one host, for a bounded time. Resolves to
 * whether all that it listed were another sidecar's.
 */
export type RunLane = (index: CoveredIndex, host: number, signal: AbortSignal) => Promise<boolean>;

export function createLaneRunner(background: Background): RunLane {
  const { client, team } = background;
  /** Until the next refresh, searches still show these as they were before they were finished. */
  const handled = new LRUCache<string, true>({ max: 50_000, ttl: 5 * 60_000 });

  /** Returns the cluster's reason if it refused a document. */
  async function finishPage(
    index: CoveredIndex,
    page: Listed[],
    isOver: () => boolean,
    signal: AbortSignal,
  ): Promise<string | undefined> {
    const keyOf = ({ id, routing, seqNo }: Listed): string =>
      `${index.uuid} ${seqNo} ${routing} ${id}`;
    const fresh = page.filter((listed) => !handled.has(keyOf(listed)));
    if (fresh.length === 0 || isOver()) return undefined;
    const outcomes = await fetchingPage(background, index, fresh, {
      wants: isDue,
      runsOut: isOver,
      signal,
    });
    const refused = outcomes.find(({ result }) => result === "refused");
    // An unchanged document may be one whose image was not finished in time.
    const open = outcomes.filter(
      ({ result }) => result !== "written" && (result !== "unchanged" || isOver()),
    );
    for (const listed of fresh) {
      const isItsOwn = ({ reference }: (typeof outcomes)[number]): boolean =>
        reference.id === listed.id;
      if (open.some(isItsOwn)) continue;
      const isWritten = outcomes.find(isItsOwn)?.result === "written";
      handled.set(keyOf(listed), true, isWritten ? {} : { ttl: READ_AGAIN_MS });
    }
    return refused && `[${index.name}] refused [${refused.reference.id}]: ${refused.reason}`;
  }

  return async (covered, host, signal) => {
    // The lane of the model on standby is the only one that waits for that model.
    const standby = host === STANDBY_HOST && standbyOf(covered.layout);
    const index = standby ? withLayout(covered, standby) : covered;
    const query = { bool: { filter: [dueNow(), onHost(host)] } };
    let refusal: string | undefined;
    const ends = performance.now() + LANE_MS;
    const isOver = (): boolean => performance.now() > ends;
    const met = { own: false, others: false };

    /** Shares are judged a page at a time, as sidecars come and go. */
    async function* ownPages(): AsyncGenerator<Listed[]> {
      const pageSize = team.role === "single" ? PAGE_SIZE : LISTED_AMONG_SEVERAL;
      for await (const all of livePages(client, index, { query, pageSize, signal })) {
        let page: Listed[] = [];
        for (const listed of all) {
          const isOwn = team.takes(index.layout, listed.id);
          met[isOwn ? "own" : "others"] = true;
          if (!isOwn || page.push(listed) < PAGE_SIZE) continue;
          yield page;
          page = [];
        }
        yield page;
      }
    }
    const pages = ownPages();
    const finish = (page: Listed[]): Promise<string | undefined> =>
      finishPage(index, page, isOver, signal);
    for await (const refused of pMapIterable(pages, finish, { concurrency: PAGES_AT_ONCE })) {
      refusal ??= refused;
      if (isOver()) break;
    }
    // Only now, so that a document that is always refused does not hold up those behind it.
    if (refusal) throw new Error(refusal);
    return met.others && !met.own;
  };
}
