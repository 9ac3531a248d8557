import { blob, index, integer, sqliteTable, text } from "drizzle-orm/sqlite-core";

export const jobStates = ["queued", "running", "done", "failed", "cancelled"] as const;

export const profiles = sqliteTable("profiles", {
  name: text().primaryKey(),
  definition: text({ mode: "json" }).notNull(),
});

export const jobs = sqliteTable(
  "jobs",
  {
    position: integer().primaryKey({ autoIncrement: true }),
    id: text().notNull().unique(),
    type: text().notNull(),
    profile: text().notNull(),
    options: text({ mode: "json" }).notNull(),
    state: text({ enum: jobStates }).notNull(),
    done: integer().notNull().default(0),
    total: integer().notNull().default(0),
    result: text({ mode: "json" }),
    error: text(),
    createdAt: integer("created_at", { mode: "timestamp_ms" }).notNull(),
    finishedAt: integer("finished_at", { mode: "timestamp_ms" }),
  },
  (table) => [index("jobs_by_state").on(table.state)],
);

/** The plan that the last audit of an index allowed. The audit's figures are its job's result. */
export const plans = sqliteTable("plans", {
  indexUuid: text("index_uuid").primaryKey(),
  plan: text({ mode: "json" }).notNull(),
});

export const imageVectors = sqliteTable("image_vectors", {
  position: integer().primaryKey({ autoIncrement: true }),
  /** A hash of the model's id and the URL. */
  key: blob({ mode: "buffer" }).notNull().unique(),
  vector: blob({ mode: "buffer" }).notNull(),
});
