import { desc, eq, inArray } from "drizzle-orm";
import type { Database } from "./database.ts";
import { jobs } from "./schema.ts";

export type Job = typeof jobs.$inferSelect;

export interface JobStore {
  add(job: typeof jobs.$inferInsert): void;
  get(id: string): Job | undefined;
  latest(count: number): Job[];
  /** The oldest that is not finished. One marked running was cut short by a restart. */
  next(): Job | undefined;
  update(id: string, changes: Partial<Job>): void;
}

export function createJobStore(database: Database): JobStore {
  const select = () => database.select().from(jobs);
  return {
    add: (job) => void database.insert(jobs).values(job).run(),
    get: (id) => select().where(eq(jobs.id, id)).get(),
    latest: (count) => select().orderBy(desc(jobs.position)).limit(count).all(),
    next: () =>
      select()
        .where(inArray(jobs.state, ["queued", "running"]))
        .orderBy(jobs.position)
        .get(),
    update: (id, changes) => void database.update(jobs).set(changes).where(eq(jobs.id, id)).run(),
  };
}
