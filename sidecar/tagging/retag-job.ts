import { LookalikeError } from "../errors.ts";
import type { Background } from "../indexing/background/background.ts";
import {
  type RewriteOptions,
  rewriteOptions,
  type Target,
  targetsOf,
} from "../indexing/background/job-targets.ts";
import { retagging } from "../indexing/background/revisions.ts";
import { rewriteAll, type Tally } from "../indexing/background/rewrite-job.ts";
import type { JobContext, JobType } from "../jobs/job-type.ts";
import { type Layout, ROOT } from "../profiles/stored-shape.ts";
import { requirePhotos } from "./tags.ts";

/** Those of an index that cannot be rewritten safely keep their tags until their next write. */
async function targetsToRetag(
  background: Background,
  layout: Layout,
  options: RewriteOptions,
): Promise<Target[]> {
  requirePhotos(layout);
  const filter = [{ exists: { field: `${ROOT}.state` } }, options.query].filter(Boolean);
  const targets = await targetsOf(background, layout, { ...options, query: { bool: { filter } } });
  const refusal = targets.find((target) => target.refusal)?.refusal;
  if (refusal && targets.every((target) => target.refusal || target.documents === 0)) {
    throw new LookalikeError("unsafe_rewrite", refusal);
  }
  return targets;
}

/** Works the tags out again from what the documents hold. It needs no image and no embedding model. */
export function createRetagJob(background: Background): JobType<RewriteOptions> {
  async function run(
    options: RewriteOptions,
    context: JobContext,
  ): Promise<Tally & { refusals: string[] }> {
    const targets = await targetsToRetag(background, context.layout, options);
    const safe = targets.filter(({ refusal }) => !refusal);
    const tally = await rewriteAll(background, safe, options, context, (index, page) =>
      background.rewrite(index, page, retagging(background, index), context.signal),
    );
    return { ...tally, refusals: targets.flatMap(({ refusal }) => refusal ?? []) };
  }

  return {
    options: rewriteOptions,
    writes: () => true,
    check: (options, layout) => targetsToRetag(background, layout, options),
    run,
  };
}
