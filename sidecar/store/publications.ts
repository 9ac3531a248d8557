import { eq, max, sql } from "drizzle-orm";
import type { Database } from "./database.ts";
import { publications } from "./schema.ts";

/** In place of a holder: this state is to replace whichever snapshot the cluster has. */
const RESTORED = "*";
/** A primary adds one each time that it starts. */
const HOLDERS_KEPT = 10_000;

export type Publication = typeof publications.$inferSelect;

export interface PublicationStore {
  /** Whether this database has published it, or replaced it or a later one of its holder. */
  knows(publication: Publication): boolean;
  /** The highest number that it knows, or 0. */
  latest(): number;
  /** Also ends `isRestored`. */
  add(known: Publication[]): void;
  markRestored(): void;
  isRestored(): boolean;
}

export function createPublicationStore(database: Database): PublicationStore {
  const of = (holder: string) => eq(publications.holder, holder);
  const numberOf = (holder: string): number =>
    database.select().from(publications).where(of(holder)).get()?.number ?? -1;

  function put({ holder, number }: Publication): void {
    const set = { number: Math.max(number, numberOf(holder)) };
    database
      .insert(publications)
      .values({ holder, number })
      .onConflictDoUpdate({ target: publications.holder, set })
      .run();
  }

  return {
    knows: ({ holder, number }) => number <= numberOf(holder),
    latest: () =>
      database
        .select({ number: max(publications.number) })
        .from(publications)
        .get()?.number ?? 0,
    add: (known) =>
      database.transaction(() => {
        database.delete(publications).where(of(RESTORED)).run();
        for (const publication of known) put(publication);
        const isOld = sql`rowid <= (select max(rowid) from ${publications}) - ${HOLDERS_KEPT}`;
        database.delete(publications).where(isOld).run();
      }),
    markRestored: () => put({ holder: RESTORED, number: 0 }),
    isRestored: () => numberOf(RESTORED) === 0,
  };
}
