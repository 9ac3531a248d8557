import { eq } from "drizzle-orm";
import type { Database } from "./database.ts";
import { indexFacts } from "./schema.ts";

export type IndexFacts = typeof indexFacts.$inferSelect;
export type Versioning = NonNullable<IndexFacts["versioning"]>;

export interface FactStore {
  get(uuid: string): IndexFacts;
  /** Throws when the change cannot be stored, though it holds until the process ends. */
  update(uuid: string, changes: Partial<IndexFacts>): void;
}

/** For a restore: one may have become external since, and an update would take its next version. */
export function forgetInternalVersioning(database: Database): void {
  const isInternal = eq(indexFacts.versioning, "internal");
  database.update(indexFacts).set({ versioning: null }).where(isInternal).run();
}

export function createFactStore(database: Database): FactStore & { reload(): void } {
  const read = () => database.select().from(indexFacts).all();
  const load = () => new Map(read().map((facts) => [facts.uuid, facts]));
  let known = load();
  const get = (uuid: string): IndexFacts =>
    known.get(uuid) ?? { uuid, versioning: null, adopted: false, swept: [] };

  function update(uuid: string, changes: Partial<IndexFacts>): void {
    const facts = { ...get(uuid), ...changes };
    known.set(uuid, facts);
    database
      .insert(indexFacts)
      .values(facts)
      .onConflictDoUpdate({ target: indexFacts.uuid, set: facts })
      .run();
  }

  return {
    get,
    update,
    reload() {
      known = load();
    },
  };
}
