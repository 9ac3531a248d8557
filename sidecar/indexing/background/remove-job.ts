import type { JobType } from "../../jobs/job-type.ts";
import type { Background } from "./background.ts";
import { type RewriteOptions, rewriteOptions, safeTargetsOf } from "./job-targets.ts";
import { removing } from "./revisions.ts";
import { rewriteAll } from "./rewrite-job.ts";

/** Strips `lookalike` from the documents. The mapping stays, as the cluster cannot undo one. */
export function createRemoveJob(background: Background): JobType<RewriteOptions> {
  const { facts, rewrite } = background;
  return {
    options: rewriteOptions,
    writes: () => true,
    check: (options, layout) => safeTargetsOf(background, layout, options),
    async run(options, context) {
      const targets = await safeTargetsOf(background, context.layout, options);
      // Or the repair would put it all back.
      for (const { index } of targets) facts.update(index.uuid, { adopted: false });
      return rewriteAll(background, targets, options, context, (index, page) =>
        rewrite(index, page, removing, context.signal),
      );
    },
  };
}
