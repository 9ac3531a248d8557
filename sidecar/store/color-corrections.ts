import { and, desc, eq, sql } from "drizzle-orm";
import type { Database } from "./database.ts";
import { colorCorrections } from "./schema.ts";

export type Correction = typeof colorCorrections.$inferSelect;

export interface CorrectionStore {
  /** Newest first, here and below. */
  list(profile: string): Correction[];
  /** Asked for every product that is written. */
  withId(profile: string, id: string): Correction[];
  put(correction: Correction): void;
  remove(correction: Correction): void;
}

export function createCorrectionStore(database: Database): CorrectionStore {
  const { profile, id, index, createdAt } = colorCorrections;
  const all = () =>
    database.select().from(colorCorrections).orderBy(desc(createdAt), desc(sql`rowid`));
  const byId = all()
    .where(and(eq(profile, sql.placeholder("profile")), eq(id, sql.placeholder("id"))))
    .prepare();
  function put(correction: Correction): void {
    const conflict = { target: [profile, id, index], set: correction };
    database.insert(colorCorrections).values(correction).onConflictDoUpdate(conflict).run();
  }
  function remove(old: Correction): void {
    const same = and(eq(profile, old.profile), eq(id, old.id), eq(index, old.index));
    database.delete(colorCorrections).where(same).run();
  }
  return {
    list: (name) => all().where(eq(profile, name)).all(),
    withId: (profile, id) => byId.all({ profile, id }),
    put,
    remove,
  };
}
