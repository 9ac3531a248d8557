import { eq } from "drizzle-orm";
import type { Database } from "./database.ts";
import { profiles } from "./schema.ts";

export interface ProfileStore<Profile extends { name: string }> {
  /** By name. */
  list(): Profile[];
  put(profile: Profile): void;
  remove(name: string): void;
}

export function createProfileStore<Profile extends { name: string }>(
  database: Database,
): ProfileStore<Profile> {
  return {
    list: () =>
      database
        .select()
        .from(profiles)
        .orderBy(profiles.name)
        .all()
        .map(({ definition }) => definition as Profile),
    put(definition) {
      database
        .insert(profiles)
        .values({ name: definition.name, definition })
        .onConflictDoUpdate({ target: profiles.name, set: { definition } })
        .run();
    },
    remove(name) {
      database.delete(profiles).where(eq(profiles.name, name)).run();
    },
  };
}
