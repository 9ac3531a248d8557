/** Wires up audits, tuning and codebooks for the composition root. */
import { createAuditJob } from "../audits/audit-job.ts";
import type { Parts } from "../audits/parts.ts";
import { watchUntil } from "../audits/watch.ts";
import { createRetireJob, createWriteJob } from "../codebooks/token-jobs.ts";
import { createTrainJob } from "../codebooks/train-job.ts";
import type { JobType } from "../jobs/job-type.ts";
import type { JobRunner } from "../jobs/runner.ts";
import type { Database } from "../store/database.ts";
import { createReportStore } from "../store/reports.ts";
import { createTuneJob } from "../tuning/tune-job.ts";

export interface Precision {
  parts: Parts;
  jobTypes: Record<string, JobType>;
  /** Starts audits and tuning as they fall due. Returns what stops it. */
  watch(jobs: JobRunner, everyMs: number): () => Promise<void>;
}

export function createPrecision({
  database,
  ...given
}: Omit<Parts, "audits" | "tunings"> & { database: Database }): Precision {
  const parts: Parts = {
    ...given,
    audits: createReportStore(database, "audit"),
    tunings: createReportStore(database, "tuning"),
  };
  return {
    parts,
    jobTypes: {
      audit: createAuditJob(parts),
      tune: createTuneJob(parts),
      train_codebook: createTrainJob(parts),
      write_codebook: createWriteJob(parts),
      retire_codebook: createRetireJob(parts),
    },
    watch(jobs, everyMs) {
      const stopping = new AbortController();
      const watching = everyMs > 0 ? watchUntil(stopping.signal, parts, jobs, everyMs) : undefined;
      return async () => {
        stopping.abort();
        await watching;
      };
    },
  };
}
