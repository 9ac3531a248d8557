import {
  blob,
  index,
  integer,
  primaryKey,
  real,
  sqliteTable,
  text,
  unique,
} from "drizzle-orm/sqlite-core";

export const jobStates = ["queued", "running", "done", "failed", "cancelled"] as const;

export const profiles = sqliteTable("profiles", {
  name: text().primaryKey(),
  definition: text({ mode: "json" }).notNull(),
  /** Its embedding models, pinned to their files. */
  pins: text({ mode: "json" }),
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
    /** The sidecar started it by itself. */
    automatic: integer({ mode: "boolean" }).notNull().default(false),
    startedBy: text("started_by"),
    done: integer().notNull().default(0),
    total: integer().notNull().default(0),
    secondsLeft: integer("seconds_left"),
    /** Where the job takes up again after a restart. */
    checkpoint: text({ mode: "json" }),
    result: text({ mode: "json" }),
    error: text(),
    createdAt: integer("created_at", { mode: "timestamp_ms" }).notNull(),
    finishedAt: integer("finished_at", { mode: "timestamp_ms" }),
  },
  (table) => [index("jobs_by_state").on(table.state)],
);

/** The id of the model whose vectors a row is about. */
const space = () => text().notNull().default("");

/** What has been shown to hold on each index. */
export const plans = sqliteTable(
  "plans",
  {
    position: integer().primaryKey({ autoIncrement: true }),
    indexUuid: text("index_uuid").notNull(),
    profile: text().notNull(),
    space: space(),
    plan: text({ mode: "json" }),
  },
  (table) => [unique().on(table.indexUuid, table.space)],
);

/** The history of audits and of tunings. */
export const reports = sqliteTable(
  "reports",
  {
    position: integer().primaryKey({ autoIncrement: true }),
    id: text().notNull().unique(),
    kind: text({ enum: ["audit", "tuning"] }).notNull(),
    profile: text().notNull(),
    space: space(),
    index: text().notNull(),
    indexUuid: text("index_uuid").notNull(),
    report: text({ mode: "json" }).notNull(),
  },
  (table) => [index("reports_by_profile").on(table.kind, table.profile, table.indexUuid)],
);

/** Searches probe the `active` one. Writes also store the tokens of those on `standby`. */
export const codebookStates = ["active", "standby", "stored"] as const;

export const codebooks = sqliteTable(
  "codebooks",
  {
    profile: text().notNull(),
    space: text().notNull(),
    id: integer().notNull(),
    dims: integer().notNull(),
    m: integer().notNull(),
    k: integer().notNull(),
    state: text({ enum: codebookStates }).notNull(),
    provenance: text().notNull(),
    trainingError: real("training_error"),
    createdAt: integer("created_at", { mode: "timestamp_ms" }).notNull(),
    activatedAt: integer("activated_at", { mode: "timestamp_ms" }),
    /** Last, so that reading the other columns does not pass over it. */
    centroids: blob({ mode: "buffer" }).notNull(),
  },
  (table) => [primaryKey({ columns: [table.profile, table.space, table.id] })],
);

export const versionings = ["internal", "external", "external_gte"] as const;

/** What has been learnt about one index. */
export const indexFacts = sqliteTable("index_facts", {
  uuid: text().primaryKey(),
  versioning: text({ enum: versionings }),
  /** A backfill has covered all of it, so every document should be enriched. */
  adopted: integer({ mode: "boolean" }).notNull().default(false),
  /** For each shard, the sequence number up to which documents have been checked for repair. */
  swept: text({ mode: "json" }).$type<number[]>().notNull().default([]),
});

export const imageVectors = sqliteTable("image_vectors", {
  position: integer().primaryKey({ autoIncrement: true }),
  /** A hash of the profile's name, the model's id and the URL. */
  key: blob({ mode: "buffer" }).notNull().unique(),
  vector: blob({ mode: "buffer" }).notNull(),
  colors: text().notNull(),
  digest: text(),
  etag: text(),
  modified: text(),
  holders: text().notNull().default(""),
});

/** The color models that shops have trained. A profile with no active one uses the default. */
export const colorModels = sqliteTable("color_models", {
  position: integer().primaryKey({ autoIncrement: true }),
  id: text().notNull().unique(),
  profile: text().notNull(),
  space: space(),
  /** Among those of its space. */
  active: integer({ mode: "boolean" }).notNull().default(false),
  /** In the format of codebooks/color.json. */
  file: text().notNull(),
  report: text({ mode: "json" }).notNull(),
  createdAt: integer("created_at", { mode: "timestamp_ms" }).notNull(),
});

export const modelKinds = ["outfits", "brands"] as const;
/** The two places that a document has for a style vector. */
export const styleBanks = ["a", "b"] as const;

export const trainedModels = sqliteTable("trained_models", {
  position: integer().primaryKey({ autoIncrement: true }),
  id: text().notNull().unique(),
  kind: text({ enum: modelKinds }).notNull(),
  profile: text().notNull(),
  /** Empty for brands. */
  space: space(),
  /** Among those of its kind and space. */
  active: integer({ mode: "boolean" }).notNull().default(false),
  /** While writes store its style vectors: where, and the number that marks them as its own. */
  bank: text({ enum: styleBanks }),
  stamp: integer(),
  report: text({ mode: "json" }).notNull(),
  createdAt: integer("created_at", { mode: "timestamp_ms" }).notNull(),
  activatedAt: integer("activated_at", { mode: "timestamp_ms" }),
  /** Last, so that reading the other columns does not pass over it. */
  file: blob({ mode: "buffer" }).notNull(),
});

export const outfitSets = sqliteTable("outfit_sets", {
  position: integer().primaryKey({ autoIncrement: true }),
  profile: text().notNull(),
  /** JSON Lines, which can be written and read a little at a time. */
  outfits: text().notNull(),
});

/** Not in the documents, which the application overwrites and rebuilds. */
export const colorCorrections = sqliteTable(
  "color_corrections",
  {
    profile: text().notNull(),
    id: text().notNull(),
    index: text().notNull(),
    /** Null keeps the product untagged. */
    color: text(),
    /** The digests of its photos, which tell the same product in another index. */
    photos: text({ mode: "json" }).$type<string[]>().notNull(),
    createdAt: integer("created_at", { mode: "timestamp_ms" }).notNull(),
  },
  (table) => [primaryKey({ columns: [table.profile, table.id, table.index] })],
);

export const duplicateGroups = sqliteTable(
  "duplicate_groups",
  {
    position: integer().primaryKey({ autoIncrement: true }),
    profile: text().notNull(),
    index: text().notNull(),
    products: integer().notNull(),
    members: text({ mode: "json" }).$type<{ id: string; slot: string }[]>().notNull(),
  },
  (table) => [index("duplicate_groups_by_profile").on(table.profile)],
);

export const placeholders = sqliteTable(
  "placeholders",
  {
    profile: text().notNull(),
    name: text().notNull(),
    /** The id of the space that the vector is in. */
    space: text().notNull(),
    vector: text({ mode: "json" }).$type<number[]>().notNull(),
    minSimilarity: real("min_similarity").notNull(),
  },
  (table) => [primaryKey({ columns: [table.profile, table.name, table.space] })],
);

/** One row for each bucket of time and each kind of request. */
export const latency = sqliteTable(
  "latency",
  {
    /** The bucket's length and its beginning, in seconds. */
    step: integer().notNull(),
    start: integer().notNull(),
    series: text().notNull(),
    requests: integer().notNull(),
    tally: text({ mode: "json" }).notNull(),
  },
  (table) => [primaryKey({ columns: [table.step, table.start, table.series] })],
);

/** Who changed what. */
export const changes = sqliteTable("changes", {
  position: integer().primaryKey({ autoIncrement: true }),
  at: integer({ mode: "timestamp_ms" }).notNull(),
  user: text(),
  address: text(),
  profile: text(),
  summary: text().notNull(),
});

/** This database's past: each primary process with its last snapshot. A primary replaces no other's. */
export const publications = sqliteTable("publications", {
  holder: text().primaryKey(),
  number: integer().notNull(),
});
