/** A follower: loads the head's snapshot into its own temporary database, whole or not at all. */
import { LRUCache } from "lru-cache";
import type { Logger } from "pino";
import type { Database } from "../store/database.ts";
import { type Row, replaceTable, type TableName } from "../store/shared-tables.ts";
import type { Role } from "./role.ts";
import { changedTables, type Manifest, manifest, unpackTable } from "./snapshot.ts";
import { outOfStep, type StateIndex } from "./state-index.ts";
import { validate } from "./validation.ts";

const CACHED_BYTES = 64 * 1024 * 1024;

interface Options {
  state: StateIndex;
  database: Database;
  /** Called in the same turn as the change, so that no request sees half of it. */
  onLoaded(tables: TableName[]): void;
  log: Logger;
}

export function createFollower({ state, database, onLoaded, log }: Options): Role {
  let held: { number: number; snapshot: string; manifest: Manifest } | undefined;
  const parts = new LRUCache<string, Buffer>({
    maxSize: CACHED_BYTES,
    sizeCalculation: ({ length }) => length + 1,
    fetchMethod: state.readPart,
    ignoreFetchAbort: true,
  });
  const read = (digest: string): Promise<Buffer> => parts.forceFetch(digest);

  async function step(): Promise<void> {
    const head = await state.readHead();
    if (!head) throw outOfStep(`no primary has published to [${state.name}]`);
    const { number, snapshot } = head;
    if (number === held?.number && snapshot === held.snapshot) return;
    // The index has been put back to an earlier copy. A primary that runs will outnumber ours.
    if (held && number < held.number) return;

    const next = manifest.parse(JSON.parse(`${await read(snapshot)}`));
    const tables = new Map<TableName, Row[]>();
    for (const table of changedTables(held?.manifest, next))
      tables.set(table, await unpackTable(next.tables[table], read));
    database.transaction(() => {
      for (const [table, rows] of tables) {
        replaceTable(database, table, rows);
        validate(database, table);
      }
    });
    held = { number, snapshot, manifest: next };
    onLoaded([...tables.keys()]);
    log.info(`loaded snapshot ${number} of ${head.holder_name}`);
  }

  return {
    step,
    snapshot: () => held?.number ?? 0,
    isPublished: () => true,
    unfit: () => (held ? undefined : "this follower has no snapshot yet"),
  };
}
