import { inArray } from "drizzle-orm";
import type { Database } from "./database.ts";
import { publications } from "./schema.ts";

/** Left by a restore: this state is to replace whichever snapshot the cluster has. */
export const ANY_SNAPSHOT = "*";

export interface PublicationStore {
  mayReplace(digest: string): boolean;
  /** In place of all earlier ones. */
  set(digests: string[]): void;
}

export function createPublicationStore(database: Database): PublicationStore {
  return {
    mayReplace: (digest) =>
      database
        .select()
        .from(publications)
        .where(inArray(publications.digest, [digest, ANY_SNAPSHOT]))
        .get() !== undefined,
    set: (digests) =>
      database.transaction(() => {
        database.delete(publications).run();
        const rows = digests.map((digest) => ({ digest }));
        database.insert(publications).values(rows).onConflictDoNothing().run();
      }),
  };
}
