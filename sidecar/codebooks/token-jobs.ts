/**
 * Writes and strips a codebook's tokens, from stored vectors. An image that lacks the tokens of the
 * codebook being probed is always a candidate, so no order of these steps and of live writes can
 * hide a product. The jobs look only for products that still need them, which makes a restart safe.
 */

import { z } from "zod";
import type { Parts } from "../audits/parts.ts";
import {
  bothPasses,
  type CatchUpOptions,
  catchUpOptions,
  offeringNoRewrite,
} from "../indexing/background/catching-up.ts";
import { safeTargetsOf, type Target } from "../indexing/background/job-targets.ts";
import { reencoding } from "../indexing/background/revisions.ts";
import { rewriteAll, type Tally } from "../indexing/background/rewrite-job.ts";
import { type JobContext, type JobType, seedOption } from "../jobs/job-type.ts";
import { stageOf } from "../jobs/progress.ts";
import type { Layout } from "../profiles/stored-shape.ts";
import { anyOf, hasAnyVector, hasTokens, lacksTokens } from "../search/knn.ts";
import { tuningSummary } from "../tuning/report.ts";
import { tuneAll } from "../tuning/tune-all.ts";
import { shelfOf } from "./shelf.ts";
import { viewOf } from "./view.ts";

export const adoptionOptions = catchUpOptions.extend({
  seed: seedOption,
  /** Use the tokens even where a scan is faster. */
  always_probe: z.boolean().default(false),
});

const writeOptions = adoptionOptions.extend({
  codebook: z.int(),
  activate: z.boolean().default(false),
});
type WriteOptions = z.infer<typeof writeOptions>;
const retireOptions = catchUpOptions.extend({ codebook: z.int() });

type QueryFor = (slots: string[]) => object;

async function targetsFor(
  { background }: Parts,
  layout: Layout,
  { versioning, rewrite }: CatchUpOptions,
  queryFor: QueryFor,
): Promise<Target[]> {
  const slots = (await background.profiles.indicesOf(layout)).flatMap((index) => index.slots);
  // A codebook may be put in place before the profile's first index.
  if (!rewrite || slots.length === 0) return [];
  const query = { ...queryFor([...new Set(slots)]) };
  return safeTargetsOf(background, layout, { versioning, query }).catch(
    offeringNoRewrite("only new writes change"),
  );
}

export const checkRewritable = (
  parts: Parts,
  layout: Layout,
  options: CatchUpOptions,
): Promise<unknown> =>
  targetsFor(parts, layout, options, (slots) => hasAnyVector(layout.space, slots));

async function reencode(
  parts: Parts,
  options: CatchUpOptions,
  context: JobContext,
  queryFor: QueryFor,
): Promise<Tally> {
  const { background } = parts;
  const pass = async (stage: JobContext): Promise<Tally> =>
    rewriteAll(
      background,
      await targetsFor(parts, context.layout, options, queryFor),
      options,
      stage,
      (index, page) => background.rewrite(index, page, reencoding(index), context.signal),
    );
  const first = await pass(stageOf(context, 0, 0.99));
  return bothPasses(first, await pass(stageOf(context, 0.99, 1)));
}

const lacking = ({ shelves }: Parts, layout: Layout, id: number): QueryFor => {
  const codebook = shelfOf(shelves, layout).load(id);
  return (slots) => lacksTokens(layout.space, slots, codebook);
};

/** Writes its tokens beside the others, proves a plan for it, and only then switches. */
export async function adopt(
  parts: Parts,
  options: WriteOptions,
  context: JobContext,
): Promise<unknown> {
  const { layout, signal } = context;
  const { codebook: id, seed, always_probe } = options;
  const shelf = shelfOf(parts.shelves, layout);
  shelf.startWriting(id);
  const tally = await reencode(
    parts,
    options,
    stageOf(context, 0, 0.7),
    lacking(parts, layout, id),
  );
  const hasIndices = (await parts.background.profiles.indicesOf(layout)).length > 0;
  const tuning = { seed, always_probe, codebooks: [shelf.written(id)] };
  const reports = hasIndices ? await tuneAll(parts, tuning, stageOf(context, 0.7, 1)) : [];
  signal.throwIfAborted();
  if (options.activate) shelf.activate(id);
  context.progress(1, 1);
  const indices = reports.map((report) => tuningSummary.parse(report));
  return { codebook: viewOf(shelf.get(id)), ...tally, indices };
}

export function createWriteJob(parts: Parts): JobType<WriteOptions> {
  return {
    options: writeOptions,
    writes: () => true,
    check: async (options, layout) =>
      targetsFor(parts, layout, options, lacking(parts, layout, options.codebook)),
    run: (options, context) => adopt(parts, options, context),
  };
}

export function createRetireJob(parts: Parts): JobType<z.infer<typeof retireOptions>> {
  function holding(layout: Layout, id: number): QueryFor {
    const shelf = shelfOf(parts.shelves, layout);
    const codebook = shelf.load(shelf.inactive(id).id);
    return (slots) => anyOf(slots.map((slot) => hasTokens(layout.space, slot, codebook)));
  }
  return {
    options: retireOptions,
    writes: () => true,
    check: async (options, layout) =>
      targetsFor(parts, layout, options, holding(layout, options.codebook)),
    async run(options, context) {
      const shelf = shelfOf(parts.shelves, context.layout);
      shelf.stopWriting(options.codebook);
      const tally = await reencode(
        parts,
        options,
        context,
        holding(context.layout, options.codebook),
      );
      return { codebook: viewOf(shelf.get(options.codebook)), ...tally };
    },
  };
}
