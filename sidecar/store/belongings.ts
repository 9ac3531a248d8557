import { eq } from "drizzle-orm";
import type { Database } from "./database.ts";
import * as schema from "./schema.ts";

/** The jobs and the log of changes are history, and stay. */
const BELONGINGS = [
  schema.codebooks,
  schema.colorCorrections,
  schema.colorModels,
  schema.duplicateGroups,
  schema.outfitSets,
  schema.placeholders,
  schema.plans,
  schema.reports,
  schema.trainedModels,
];

/** Or a later profile of the same name would inherit them. */
export function deleteBelongings(database: Database, profile: string): void {
  database.transaction(() => {
    for (const table of BELONGINGS) database.delete(table).where(eq(table.profile, profile)).run();
  });
}
