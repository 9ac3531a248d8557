import { desc, eq, inArray } from "drizzle-orm";
import type { Database } from "./database.ts";
import { jobs } from "./schema.ts";

export type Job = typeof jobs.$inferSelect;

export interface JobStore {
  add(job: typeof jobs.$inferInsert): void;
  get(id: string): Job | undefined;
  latest(count: number): Job[];
  /** Oldest first. One marked running may have been cut short by a restart. */
  unfinished(): Job[];
  update(id: string, changes: Partial<Job>): void;
}

export function createJobStore(database: Database): JobStore {
  const select = () => database.select().from(jobs);
  return {
    add: (job) => void database.insert(jobs).values(job).run(),
    get: (id) => select().where(eq(jobs.id, id)).get(),
    latest: (count) => select().orderBy(desc(jobs.position)).limit(count).all(),
    unfinished: () =>
      select()
        .where(inArray(jobs.state, ["queued", "running"]))
        .orderBy(jobs.position)
        .all(),
    update: (id, changes) => void database.update(jobs).set(changes).where(eq(jobs.id, id)).run(),
  };
}
