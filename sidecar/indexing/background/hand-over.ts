/**
 * How several sidecars share a backfill. The primary marks the others' documents as pending, which
 * takes no image, and their workers finish them. A dead sidecar's share is then taken over as ever.
 */
import { LRUCache } from "lru-cache";
import type { CoveredIndex } from "../../profiles/coverage.ts";
import { eachModel, type Stored, slotsIn } from "../../profiles/stored-shape.ts";
import type { Background } from "./background.ts";
import type { Outcome } from "./conditional-write.ts";
import { dueNow } from "./pending-queue.ts";
import { enriching } from "./revisions.ts";
import type { Revise } from "./rewriter.ts";
import type { Listed } from "./scans.ts";

/** With more waiting, the primary keeps whole pages. So a cancelled job leaves about this much to finish. */
const MAX_BACKLOG = 5_000;
const COUNT_EVERY_MS = 2_000;

export type HandOver = (
  index: CoveredIndex,
  page: Listed[],
) => Promise<{ own: Listed[]; handed: Outcome[] }>;

export function createHandOver(background: Background, signal: AbortSignal): HandOver {
  const { client, registry, rewrite, team } = background;
  const backlogs = new LRUCache<string, number>({
    max: 100,
    ttl: COUNT_EVERY_MS,
    async fetchMethod(index) {
      // The others find their documents only after a refresh, and the index may have none of its own.
      await client.indices.refresh({ index }, { signal });
      return (await client.count({ index, query: dueNow() }, { signal })).count;
    },
  });

  return async (index, page) => {
    const theirs = page.filter(({ id }) => !team.takes(index.layout, id));
    if (theirs.length === 0 || (await backlogs.forceFetch(index.name)) > MAX_BACKLOG)
      return { own: page, handed: [] };

    // A backfill tries failed images again, and only a fetch does that.
    const hasFailed = (stored: Stored | undefined): boolean =>
      eachModel(registry.current(index.layout)).some(({ space }) =>
        Object.values(slotsIn(stored, space)).some((slot) => slot?.error),
      );
    const marking = enriching(background, index, { wants: (stored) => !hasFailed(stored), signal });
    const gone = new Set(theirs.map(({ id }) => id));
    const revise: Revise = (documents) => {
      for (const { id, stored } of documents) if (hasFailed(stored)) gone.delete(id);
      return marking(documents);
    };
    const handed = await rewrite(index, theirs, revise, signal);
    team.announce();
    return { own: page.filter(({ id }) => !gone.has(id)), handed };
  };
}
