import { eq } from "drizzle-orm";
import type { Database } from "./database.ts";
import { plans } from "./schema.ts";

export interface PlanStore<Plan> {
  byIndexUuid(): Map<string, Plan>;
  set(indexUuid: string, plan: Plan | undefined): void;
}

export function createPlanStore<Plan>(database: Database): PlanStore<Plan> {
  return {
    byIndexUuid() {
      const rows = database.select().from(plans).all();
      return new Map(rows.map(({ indexUuid, plan }) => [indexUuid, plan as Plan]));
    },
    set(indexUuid, plan) {
      database.transaction((transaction) => {
        transaction.delete(plans).where(eq(plans.indexUuid, indexUuid)).run();
        if (plan) transaction.insert(plans).values({ indexUuid, plan }).run();
      });
    },
  };
}
