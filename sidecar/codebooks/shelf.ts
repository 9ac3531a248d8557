/** The codebooks of one profile, and the steps between their states. */
import { LookalikeError } from "../errors.ts";
import type { CodebooksInUse, Layout } from "../profiles/stored-shape.ts";
import { type CodebookRow, type CodebookStore, createCodebookStore } from "../store/codebooks.ts";
import type { Database } from "../store/database.ts";
import type { Codebook } from "../tokens/codebook.ts";
import type { CodebookFile } from "../tokens/codebook-file.ts";

/** Each costs every write its encoding. */
const MAX_STANDBY = 2;
const MAX_STORED = 10;

export interface Shelf {
  inUse(): CodebooksInUse;
  /** Newest first. */
  list(): CodebookRow[];
  /** These throw when there is no such codebook, or it is in the wrong state. */
  get(id: number): CodebookRow;
  load(id: number): Codebook;
  written(id: number): Codebook;
  inactive(id: number): CodebookRow;
  add(file: CodebookFile): CodebookRow;
  startWriting(id: number): void;
  activate(id: number): void;
  rollBack(): CodebookRow;
  stopWriting(id: number): void;
  remove(id: number): void;
  setTrainingError(id: number, trainingError: number): void;
}

export type Shelves = (profile: string, spaceId: string) => Shelf;

export const shelfOf = (shelves: Shelves, { profile, space }: Layout): Shelf =>
  shelves(profile.name, space.id);

const lastUsedFirst = (a: CodebookRow, b: CodebookRow): number =>
  Number(b.activatedAt ?? b.createdAt) - Number(a.activatedAt ?? a.createdAt);

function createShelf(store: CodebookStore): Shelf {
  let inUse: CodebooksInUse | undefined;
  const inState = (wanted: CodebookRow["state"]): CodebookRow[] =>
    store
      .list()
      .filter(({ state }) => state === wanted)
      .sort(lastUsedFirst);
  const update: CodebookStore["update"] = (...changes) => {
    store.update(...changes);
    inUse = undefined;
  };
  const conflict = (reason: string): LookalikeError => new LookalikeError("conflict", reason);

  const shelf: Shelf = {
    list: store.list,
    inUse() {
      if (inUse) return inUse;
      const rows = store.list().filter(({ state }) => state !== "stored");
      // By id, so that a switch changes no document's tokens.
      const written = rows.map(({ id }) => shelf.load(id)).sort((a, b) => a.id - b.id);
      inUse = { written, codebook: written.find(({ id }) => id === inState("active")[0]?.id) };
      return inUse;
    },
    get(id) {
      const row = store.list().find((each) => each.id === id);
      if (!row) throw new LookalikeError("not_found", `the profile has no codebook [${id}]`);
      return row;
    },
    load(id) {
      const { dims, m, k } = shelf.get(id);
      return { id, dims, m, k, centroids: store.centroids(id) };
    },
    written(id) {
      if (shelf.get(id).state !== "stored") return shelf.load(id);
      throw conflict(`the tokens of the codebook [${id}] are not written: run write_codebook`);
    },
    inactive(id) {
      const row = shelf.get(id);
      if (row.state !== "active") return row;
      throw conflict(`the codebook [${id}] is active: switch to another one first`);
    },
    add({ codebook: { centroids, ...shape }, provenance, trainingError = null }) {
      if (!store.list().some(({ id }) => id === shape.id)) {
        for (const { id } of inState("stored").slice(MAX_STORED - 1)) store.remove(id);
        const dates = { createdAt: new Date(), activatedAt: null };
        store.add({ ...shape, ...dates, state: "stored", provenance, trainingError }, centroids);
      }
      return shelf.get(shape.id);
    },
    startWriting(id) {
      if (shelf.get(id).state !== "stored") return;
      // One that has been active is what a roll-back needs, so it is the last to go.
      const standby = inState("standby").sort(
        (a, b) => Number(!a.activatedAt) - Number(!b.activatedAt),
      );
      const dropped = standby.slice(MAX_STANDBY - 1);
      update(
        { id, state: "standby" },
        ...dropped.map(({ id }) => ({ id, state: "stored" as const })),
      );
    },
    activate(id) {
      if (shelf.get(id).state === "active") return;
      const before = inState("active").map(({ id }) => ({ id, state: "standby" as const }));
      update(...before, { id, state: "active", activatedAt: new Date() });
    },
    rollBack() {
      const previous = inState("standby").find(({ activatedAt }) => activatedAt);
      if (!previous) throw conflict("no codebook that was active before is still on standby");
      shelf.activate(previous.id);
      return shelf.get(previous.id);
    },
    stopWriting: (id) => update({ id: shelf.inactive(id).id, state: "stored" }),
    remove(id) {
      if (shelf.inactive(id).state === "standby")
        throw conflict(`the tokens of the codebook [${id}] are still written: retire it first`);
      store.remove(id);
    },
    setTrainingError: (id, trainingError) => store.update({ id, trainingError }),
  };
  return shelf;
}

/** `reload` drops what is held in memory, after the store has changed underneath. */
export function createShelves(
  database: Database,
  starter: CodebookFile,
): Shelves & { reload(): void } {
  const shelves = new Map<string, Shelf>();
  const find: Shelves = (profile, spaceId) => {
    const key = `${profile} ${spaceId}`;
    const known = shelves.get(key);
    if (known) return known;
    const shelf = createShelf(createCodebookStore(database, profile, spaceId));
    // A copy, so that the profile's tokens stay good when a release ships another starter.
    if (spaceId === starter.model && !shelf.inUse().codebook) shelf.activate(shelf.add(starter).id);
    shelves.set(key, shelf);
    return shelf;
  };
  return Object.assign(find, { reload: () => shelves.clear() });
}
