import type { Parts as PrecisionParts } from "../audits/parts.ts";
import type { ChangeLog } from "../changes/change-log.ts";
import type { Placeholders } from "../duplicates/placeholders.ts";
import { LookalikeError } from "../errors.ts";
import type { QueryImages } from "../images/query-images.ts";
import type { BackfillOptions } from "../indexing/background/backfill-job.ts";
import type { JobType } from "../jobs/job-type.ts";
import type { JobRunner } from "../jobs/runner.ts";
import type { Layout } from "../profiles/stored-shape.ts";
import type { TrainedModels } from "../recommending/models.ts";
import type { ColorModels } from "../tagging/models.ts";

/** What the steps of a change of model share. */
export interface Parts extends PrecisionParts {
  backfill: JobType<BackfillOptions>;
  queryImages: QueryImages;
  placeholders: Placeholders;
  colorModels: ColorModels;
  trained: TrainedModels;
  changes: ChangeLog;
  jobs: Pick<JobRunner, "submit" | "unfinished">;
}

export const conflict = (reason: string): LookalikeError => new LookalikeError("conflict", reason);

/** One step must not pull the ground from under another that is queued or running. */
export function refuseDuring({ jobs }: Parts, { profile }: Layout, type: string): void {
  const job = jobs.unfinished().find((each) => each.profile === profile.name && each.type === type);
  if (!job) return;
  const reason = `the ${type} job [${job.id}] of [${profile.name}] has not ended: wait for it, or cancel it`;
  throw conflict(reason);
}
