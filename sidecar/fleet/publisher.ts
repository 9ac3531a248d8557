/** The primary: publishes the shared tables when they change, unless the head is another primary's. */
import type { Logger } from "pino";
import { reasonOf } from "../cluster/client.ts";
import type { Database } from "../store/database.ts";
import { createPublicationStore } from "../store/publications.ts";
import { readTable, TABLE_NAMES, type TableName, watchTables } from "../store/shared-tables.ts";
import type { Role } from "./role.ts";
import type { Member } from "./roster.ts";
import { addPart, FORMAT, type Parts, packTable } from "./snapshot.ts";
import { type Head, outOfStep, type StateIndex } from "./state-index.ts";

interface Options {
  state: StateIndex;
  database: Database;
  self: { id: string; name: string };
  log: Logger;
}

export function createPublisher({ state, database, self, log }: Options): Role {
  const publications = createPublicationStore(database);
  const packed = new Map<TableName, ReturnType<typeof packTable>>();
  let packedAs: ReturnType<typeof pack> | undefined;
  watchTables(database, (table) => {
    packed.delete(table);
    packedAs = undefined;
  });
  let published: { snapshot: string; number: number; parts: string[] } | undefined;
  let unfit: string | undefined;
  /** Once it has met another's state, it must not race that primary for a past that both share. */
  let outranked = false;

  /** With no pause, so that the tables are of one moment. */
  function pack(): { snapshot: string; parts: Parts } {
    const parts: Parts = new Map();
    const tables = TABLE_NAMES.map((name) => {
      const table = packed.get(name) ?? packTable(readTable(database, name));
      packed.set(name, table);
      for (const [digest, content] of table.parts) parts.set(digest, content);
      return [name, table.pages];
    });
    const manifest = JSON.stringify({ version: FORMAT, tables: Object.fromEntries(tables) });
    return { snapshot: addPart(parts, Buffer.from(manifest)), parts };
  }
  const current = () => (packedAs ??= pack());

  function refuseRival(head: Head | undefined, members: Member[]): void {
    unfit = undefined;
    if (!head || head.holder === self.id) return;
    const isOwn = !outranked && publications.knows(head);
    // The index has been put back to an earlier copy, whose roster shows the dead as alive.
    if (isOwn && head.number < publications.latest()) return;
    if (head.snapshot !== current().snapshot && !isOwn && !publications.isRestored()) {
      outranked = true;
      unfit = `[${state.name}] holds the state of another primary, ${head.holder_name}. Start this sidecar as a follower, or restore a backup. To replace that state with this one's, stop that primary and delete the index [${state.name}-v${FORMAT}]`;
      throw outOfStep(unfit);
    }
    if (!members.some(({ id, alive }) => alive && id === head.holder)) return;
    const reason = `another primary, ${head.holder_name}, is running or has only just died`;
    // With the very same state, as after a crash, it can serve while it waits.
    if (head.snapshot !== current().snapshot) unfit = reason;
    throw outOfStep(reason);
  }

  async function step(members: Member[]): Promise<void> {
    const head = await state.readHead();
    refuseRival(head, members);
    const { snapshot, parts } = current();
    // Numbers keep rising even where the index has been lost, or put back to an earlier copy.
    const held = Math.max(
      publications.latest(),
      published?.number ?? 0,
      ...members.map((member) => member.snapshot),
    );
    const isSame = head?.snapshot === snapshot && head.number >= held;
    if (isSame && head.holder === self.id && published?.snapshot === snapshot) {
      // A part may have been deleted, as by a clearing that a frozen node ran late.
      if (members.some(({ alive, problem }) => alive && problem)) await state.addParts(parts);
      return;
    }

    const number = isSame ? head.number : Math.max(head?.number ?? 0, held) + 1;
    await state.addParts(parts);
    // Both, and first: after a crash either may be the head.
    const known = [...(head ? [head] : []), { holder: self.id, number }];
    if (!isSame) publications.add(known);
    await state.writeHead(
      { version: FORMAT, number, snapshot, holder: self.id, holder_name: self.name },
      head?.stamp,
    );
    outranked = false;
    const before = published;
    published = { snapshot, number, parts: [...parts.keys()] };
    log.info(`published snapshot ${number}`);
    try {
      if (isSame) publications.add(known);
      // A follower may still be loading the one before.
      if (before) await state.keepOnlyParts([...before.parts, ...published.parts]);
    } catch (error) {
      log.warn(`earlier snapshots were not cleared away: ${reasonOf(error)}`);
    }
  }

  return {
    step,
    snapshot: () => published?.number ?? 0,
    isPublished: () => current().snapshot === published?.snapshot,
    unfit: () => unfit,
  };
}
