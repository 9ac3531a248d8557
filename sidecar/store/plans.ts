import { desc, eq } from "drizzle-orm";
import type { Database } from "./database.ts";
import { keepNewest } from "./keep-newest.ts";
import { plans } from "./schema.ts";

const KEPT_A_PROFILE = 500;

export interface Audited<Plan> {
  indexUuid: string;
  profile: string;
  plan: Plan;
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
      keepNewest(database, plans, eq(plans.profile, audited.profile), KEPT_A_PROFILE);
    },
  };
}
