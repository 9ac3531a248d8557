/** What the jobs share that bring stored products into line with a change which writes already follow. */
import { z } from "zod";
import { LookalikeError } from "../../errors.ts";
import { rewriteOptions } from "./job-targets.ts";
import type { Tally } from "./rewrite-job.ts";

export const catchUpOptions = rewriteOptions
  .pick({ versioning: true, max_per_second: true })
  .extend({
    /** False leaves the stored products to the application's own next writes. */
    rewrite: z.boolean().default(true),
  });
export type CatchUpOptions = z.infer<typeof catchUpOptions>;

/** For `.catch`: a refusal to rewrite also says what `"rewrite": false` would do. */
export const offeringNoRewrite =
  (effect: string) =>
  (error: unknown): never => {
    if (!(error instanceof LookalikeError) || error.code !== "unsafe_rewrite") throw error;
    const reason = `${error.message}. With "rewrite": false (--no-rewrite) ${effect}`;
    throw new LookalikeError("unsafe_rewrite", reason);
  };

/** A second pass takes the writes that were under way when the first began, and any that it skipped. */
export const bothPasses = (first: Tally, second: Tally): Tally => ({
  ...second,
  documents: first.documents,
  written: first.written + second.written,
});
