/**
 * An index's versioning, as any sidecar has seen it. What one learns goes into its heartbeat, and
 * stays there until a snapshot holds it. So the others know it even while the primary is down.
 */
import type { Database } from "../store/database.ts";
import { createFactStore, type FactStore, type Versioning } from "../store/index-facts.ts";
import { versionings } from "../store/schema.ts";
import type { Entry } from "./roster.ts";

type Learnt = Entry["learnt"];

export interface SharedFacts {
  /** In place of `stored`, for everything else. */
  store: FactStore;
  /** For the next heartbeat. Call `sent` once that has been written. */
  toTell(isPublished: boolean): { learnt: Learnt; sent(): void };
  hear(learnt: Learnt): void;
  /** Whether a heartbeat has yet to carry something. */
  hasNews(): boolean;
  /** Whether others may be rewriting an index in a way that we have since found to be unsafe. */
  isUrgent(): boolean;
  /** Those that the database does not hold. */
  unstored(learnt: Learnt): Learnt;
}

const strictest = (...seen: (Versioning | null | undefined)[]): Versioning | null =>
  versionings.findLast((versioning) => seen.includes(versioning)) ?? null;

export function createSharedFacts(
  database: Database,
  stored: FactStore,
  isPrimary: boolean,
): SharedFacts {
  const own = new Map<string, Versioning>();
  const untold = new Map<string, Versioning>();
  let heard: Learnt = [];

  const get: FactStore["get"] = (uuid) => {
    const facts = stored.get(uuid);
    const others = heard.flatMap(([index, versioning]) => (index === uuid ? versioning : []));
    return { ...facts, versioning: strictest(facts.versioning, own.get(uuid), ...others) };
  };

  const update: FactStore["update"] = (uuid, changes) => {
    const { versioning } = changes;
    if (versioning === null) own.delete(uuid);
    if (versioning) for (const each of [own, untold]) each.set(uuid, versioning);
    if (isPrimary) stored.update(uuid, changes);
  };

  /** Read afresh: `stored` also remembers what a full disk has refused. */
  function unstored(learnt: Learnt): Learnt {
    if (learnt.length === 0) return learnt;
    const { get } = createFactStore(database);
    return learnt.filter(
      ([uuid, seen]) => strictest(seen, get(uuid).versioning) !== get(uuid).versioning,
    );
  }

  return {
    store: { get, update },
    unstored,
    hasNews: () => untold.size > 0,
    // Even for an index that is new to us: another may have taken it for `internal` a moment ago.
    isUrgent: () => [...untold.values()].some((versioning) => versioning !== "internal"),
    toTell(isPublished) {
      const learnt = isPublished ? unstored([...own]) : [...own];
      own.clear();
      for (const [uuid, versioning] of learnt) own.set(uuid, versioning);
      const told = [...untold];
      function sent(): void {
        for (const [uuid, versioning] of told)
          if (untold.get(uuid) === versioning) untold.delete(uuid);
      }
      return { learnt, sent };
    },
    hear(learnt) {
      heard = learnt;
      if (!isPrimary) return;
      for (const [uuid] of unstored(learnt))
        stored.update(uuid, { versioning: get(uuid).versioning });
    },
  };
}
