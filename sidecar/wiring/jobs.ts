/** Every type of job, and the features that start jobs themselves. */

import type { Logger } from "pino";
import type { Parts as PrecisionParts } from "../audits/parts.ts";
import { loggingPlanChanges } from "../changes/automatic.ts";
import { createFindJob } from "../duplicates/find-job.ts";
import type { Fleet } from "../fleet/fleet.ts";
import type { QueryImages } from "../images/query-images.ts";
import type { Indexing } from "../indexing/indexing.ts";
import type { JobType } from "../jobs/job-type.ts";
import { createJobRunner, type JobRunner } from "../jobs/runner.ts";
import type { Monitor } from "../metrics/monitor.ts";
import { withModelJobs } from "../models/jobs.ts";
import { recommendingJobs } from "../recommending/jobs.ts";
import type { Database } from "../store/database.ts";
import { createJobStore } from "../store/jobs.ts";
import { createTagging } from "../tagging/tagging.ts";
import type { Tags } from "../tagging/tags.ts";
import { createPrecision } from "./precision.ts";
import type { Stored } from "./stored.ts";

interface Parts extends Pick<PrecisionParts, "planner" | "recentSearches" | "clientsAreActive"> {
  database: Database;
  stored: Stored;
  indexing: Indexing;
  tags: Tags;
  queryImages: QueryImages;
  monitor: Monitor;
  spread: Fleet["spread"];
  dataDir: string;
  log: Logger;
}

export type Jobs = ReturnType<typeof createJobs>;

export function createJobs({ stored, indexing, tags, monitor, spread, ...given }: Parts) {
  const { database, queryImages, dataDir, log } = given;
  const { registry, shelves, proven, trained, colorModels, corrections, changes } = stored;
  const { background, backfill } = indexing;
  // Jobs start other jobs, so their types are made before the runner that they call.
  const jobs: Pick<JobRunner, "submit" | "unfinished"> = {
    submit: (...job) => runner.submit(...job),
    unfinished: () => runner.unfinished(),
  };

  const tagging = createTagging({ background, models: colorModels, corrections, tags, ...jobs });
  const precision = createPrecision({ ...given, background, shelves, proven });
  const recommending = { background, trained, outfitSets: stored.outfitSets, jobs, dataDir };
  const models = { ...stored, ...precision.parts, backfill, queryImages, jobs };

  const types = new Map<string, JobType>(
    Object.entries(
      withModelJobs(models, {
        ...indexing.jobTypes,
        ...tagging.jobTypes,
        ...precision.jobTypes,
        ...recommendingJobs(recommending),
        find_duplicates: createFindJob(precision.parts, stored.groups),
      }),
    ).map(([name, type]) => [name, loggingPlanChanges(name, type, precision.parts, changes)]),
  );
  monitor.expectJobs(types.keys());
  const runner: JobRunner = createJobRunner({
    store: createJobStore(database),
    registry,
    types,
    onFinished: monitor.jobFinished,
    spread,
    log,
  });

  registry.onRemove((name) => {
    // First, or a training would store its model afterwards.
    for (const { id, profile } of runner.unfinished()) if (profile === name) runner.cancel(id);
    stored.deleteBelongingsOf(name);
  });
  return { runner, tagging, precision, recommending, models };
}
