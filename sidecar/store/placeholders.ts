import { and, eq } from "drizzle-orm";
import type { Database } from "./database.ts";
import { placeholders } from "./schema.ts";

export type Placeholder = typeof placeholders.$inferSelect;

export interface PlaceholderStore {
  list(profile: string): Placeholder[];
  add(placeholder: Placeholder): void;
  remove(profile: string, name: string): void;
}

export function createPlaceholderStore(database: Database): PlaceholderStore {
  const of = (profile: string) => eq(placeholders.profile, profile);
  return {
    list: (profile) =>
      database.select().from(placeholders).where(of(profile)).orderBy(placeholders.name).all(),
    add: (placeholder) => void database.insert(placeholders).values(placeholder).run(),
    remove: (profile, name) =>
      void database
        .delete(placeholders)
        .where(and(of(profile), eq(placeholders.name, name)))
        .run(),
  };
}
