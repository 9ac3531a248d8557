import { z } from "zod";
import type { Parts } from "../audits/parts.ts";
import { noVectors } from "../audits/snapshot.ts";
import { shelfOf } from "../codebooks/shelf.ts";
import { adoptionOptions, checkRewritable } from "../codebooks/token-jobs.ts";
import { trainAndAdopt } from "../codebooks/train-job.ts";
import { LookalikeError } from "../errors.ts";
import type { JobContext, JobType } from "../jobs/job-type.ts";
import { stageOf } from "../jobs/progress.ts";
import type { Layout } from "../profiles/stored-shape.ts";
import { probeSettings } from "../search/plans.ts";
import type { Codebook } from "../tokens/codebook.ts";
import { tuningSummary } from "./report.ts";
import { tuneAll } from "./tune-all.ts";

const tuneOptions = adoptionOptions.extend({
  index: z.string().optional(),
  /** Check this one plan and use it, in place of the tuner's choice. */
  plan: probeSettings.optional(),
  /** True also adopts a new codebook that would pay. False changes nothing. */
  activate: z.boolean().optional(),
});
type TuneOptions = z.infer<typeof tuneOptions>;

export function createTuneJob(parts: Parts): JobType<TuneOptions> {
  function codebooksFor({ plan }: TuneOptions, layout: Layout): Codebook[] | undefined {
    const codebook = plan && shelfOf(parts.shelves, layout).written(plan.codebook);
    if (!codebook || plan.t <= codebook.m) return codebook && [codebook];
    throw new LookalikeError(
      "invalid_request",
      `[plan.t] is at most the codebook's m, ${codebook.m}`,
    );
  }
  const mayAdopt = ({ activate, plan }: TuneOptions): boolean => activate === true && !plan;

  async function run(options: TuneOptions, context: JobContext): Promise<unknown> {
    const { layout } = context;
    const { plan } = options;
    const apply = options.activate !== false;
    const tuned = mayAdopt(options) ? 0.3 : 1;
    const adopt = (shape: { m?: number; k?: number }): Promise<unknown> =>
      trainAndAdopt(parts, { ...options, ...shape, activate: true }, context, tuned);
    // Only the training of an advised codebook leaves a checkpoint.
    if (context.checkpoint) return adopt({});

    const wishes = { ...options, codebooks: codebooksFor(options, layout), explore: !plan, apply };
    const reports = await tuneAll(parts, wishes, stageOf(context, 0, tuned));
    const [largest] = reports.toSorted((a, b) => b.products - a.products);
    if (!largest) throw noVectors(context, options.index);
    if (plan && apply) shelfOf(parts.shelves, layout).activate(plan.codebook);
    const { advice } = largest;
    if (advice && mayAdopt(options)) return adopt({ m: advice.m, k: advice.k });
    context.progress(1, 1);
    return { indices: reports.map((report) => tuningSummary.parse(report)) };
  }

  return {
    options: tuneOptions,
    writes: mayAdopt,
    async check(options, layout) {
      codebooksFor(options, layout);
      if (mayAdopt(options)) await checkRewritable(parts, layout, options);
    },
    run,
  };
}
