import { and, asc, count, eq } from "drizzle-orm";
import type { Database } from "./database.ts";
import type { Page } from "./reports.ts";
import { duplicateGroups } from "./schema.ts";

export type Group = Omit<typeof duplicateGroups.$inferSelect, "position" | "profile">;
export type Member = Group["members"][number];

/** Holds the groups of each profile's latest search for duplicates, in the order given. */
export interface DuplicateStore {
  replace(profile: string, groups: Group[]): void;
  list(profile: string, page: Page): { total: number; groups: Group[] };
}

export function createDuplicateStore(database: Database): DuplicateStore {
  const { position, profile: owner, index, products, members } = duplicateGroups;
  return {
    replace: database.$client.transaction((profile: string, groups: Group[]) => {
      database.delete(duplicateGroups).where(eq(owner, profile)).run();
      for (let from = 0; from < groups.length; from += 1_000) {
        const rows = groups.slice(from, from + 1_000).map((group) => ({ profile, ...group }));
        database.insert(duplicateGroups).values(rows).run();
      }
    }),
    list(profile, page) {
      const where = and(
        eq(owner, profile),
        page.index === undefined ? undefined : eq(index, page.index),
      );
      const all = database.select({ index, products, members }).from(duplicateGroups).where(where);
      return {
        total:
          database.select({ total: count() }).from(duplicateGroups).where(where).get()?.total ?? 0,
        groups: all.orderBy(asc(position)).limit(page.size).offset(page.from).all(),
      };
    },
  };
}
