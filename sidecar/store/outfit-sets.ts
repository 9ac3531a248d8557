import { and, desc, eq, notInArray } from "drizzle-orm";
import type { Database } from "./database.ts";
import { outfitSets } from "./schema.ts";

/** The outfits that jobs train on. They are too many for a job's options, which every list reads. */
export interface OutfitSetStore {
  /** Returns the set's number. Of the profile's earlier sets, only those in `wanted` stay. */
  add(profile: string, lines: string, wanted: number[]): number;
  get(set: number): string | undefined;
  latest(profile: string): number | undefined;
}

export function createOutfitSetStore(database: Database): OutfitSetStore {
  const { position, outfits } = outfitSets;
  const of = (profile: string) => eq(outfitSets.profile, profile);
  return {
    add: (profile, given, wanted) =>
      database.transaction(() => {
        database
          .delete(outfitSets)
          .where(and(of(profile), notInArray(position, wanted)))
          .run();
        const adding = database.insert(outfitSets).values({ profile, outfits: given });
        return adding.returning({ position }).get().position;
      }),
    get: (set) =>
      database.select({ outfits }).from(outfitSets).where(eq(position, set)).get()?.outfits,
    latest: (profile) =>
      database
        .select({ position })
        .from(outfitSets)
        .where(of(profile))
        .orderBy(desc(position))
        .get()?.position,
  };
}
