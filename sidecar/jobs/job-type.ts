import type { z } from "zod";
import type { Layout } from "../profiles/stored-shape.ts";

export interface JobContext {
  layout: Layout;
  /** Aborted on cancel and on shutdown. After a shutdown the job runs again from its start. */
  signal: AbortSignal;
  progress(done: number, total: number): void;
}

/** A kind of job. The runner knows them by the names that it is given in the composition root. */
export interface JobType<Options = unknown> {
  /** The keys of `POST /_lookalike/jobs` besides `type` and `profile`. */
  options: z.ZodType<Options>;
  /** What it resolves to is stored as the job's `result`. */
  run(options: Options, context: JobContext): Promise<unknown>;
}
