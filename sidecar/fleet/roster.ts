/** Who is there. One document holds every member, so that a heartbeat reads them all in real time. */
import { z } from "zod";
import { versionings } from "../store/schema.ts";
import { QUICKLY, type StateIndex, stampOf } from "./state-index.ts";

/** A follower trusts its snapshot for this long after a heartbeat began. */
export const LEASE_MS = 10_000;
/** Longer than a lease, so a member that is taken for dead has stopped trusting its snapshot. */
export const DEAD_MS = 15_000;
const ID = "roster";

/** A partial update merges objects, so every key is always sent, and none holds an object. */
const entry = z.object({
  name: z.string().max(400),
  role: z.enum(["primary", "follower"]),
  release: z.string().max(100),
  beat: z.int(),
  stopped: z.boolean(),
  /** The number of its snapshot, 0 with none. */
  snapshot: z.int(),
  /** The oldest snapshot that one of its writes in flight began under. */
  writing: z.int(),
  /** Why the others neither wait for it nor give it work. */
  problem: z.string().nullable(),
  /** The ids of its models that are ready. */
  models: z.array(z.string()),
  /** The versionings that it has seen, by the index's UUID, and that no snapshot holds yet. */
  learnt: z.array(z.tuple([z.string(), z.enum(versionings)])),
  /** Rises whenever it leaves pending documents. */
  announced: z.int(),
});
export type Entry = z.infer<typeof entry>;
export type Member = Entry & { id: string; alive: boolean };

export interface Roster {
  /** As of the last heartbeat. */
  members(): Member[];
  beat(own: Omit<Entry, "beat">): Promise<void>;
  /** Fails if anyone has beaten since our own heartbeat. */
  remove(ids: string[]): Promise<void>;
}

export function createRoster({ client, writing }: StateIndex, ownId: string): Roster {
  let beat = 0;
  let members: Member[] = [];
  let last = { entries: {} as Record<string, unknown>, stamp: {} };
  /** By our own clock, so that those of the machines need not agree. */
  let heard = new Map<string, { beat: number; at: number }>();

  return {
    members: () => members,
    async beat(own) {
      const asked = performance.now();
      const doc = { members: { [ownId]: { ...own, beat: ++beat } } };
      const reply = await client.update<unknown, unknown, { members: Record<string, unknown> }>(
        { ...writing, id: ID, doc, doc_as_upsert: true, retry_on_conflict: 50, _source: true },
        QUICKLY,
      );
      last = { entries: reply.get?._source?.members ?? {}, stamp: stampOf(reply) };
      const before = heard;
      heard = new Map();
      members = Object.entries(last.entries).flatMap(([id, given]) => {
        const member = entry.safeParse(given).data;
        if (!member) return [];
        const known = before.get(id);
        const at = known?.beat === member.beat ? known.at : performance.now();
        heard.set(id, { beat: member.beat, at });
        return { ...member, id, alive: !member.stopped && asked - at < DEAD_MS };
      });
    },
    async remove(ids) {
      const kept = Object.entries(last.entries).filter(([id]) => !ids.includes(id));
      const document = { members: Object.fromEntries(kept) };
      await client.index({ ...writing, id: ID, document, ...last.stamp }, QUICKLY);
    },
  };
}
