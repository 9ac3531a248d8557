import { desc, eq } from "drizzle-orm";
import type { Database } from "./database.ts";
import { plans } from "./schema.ts";

export interface Audited<Plan> {
  indexUuid: string;
  profile: string;
  plan: Plan | null;
}

export interface PlanStore<Plan> {
  /** Newest first. */
  list(): Audited<Plan>[];
  set(audited: Audited<Plan>): void;
}

export function createPlanStore<Plan>(database: Database): PlanStore<Plan> {
  return {
    list: () =>
      database.select().from(plans).orderBy(desc(plans.position)).all() as Audited<Plan>[],
    set(audited) {
      database.transaction((transaction) => {
        transaction.delete(plans).where(eq(plans.indexUuid, audited.indexUuid)).run();
        transaction.insert(plans).values(audited).run();
      });
    },
  };
}
