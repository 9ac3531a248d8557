import { z } from "zod";
import type { ListedOutfit } from "../../catalogue/outfits.ts";
import { invalidRequest, LookalikeError } from "../../errors.ts";
import { catchUpOptions } from "../../indexing/background/catching-up.ts";
import { inTurns } from "../../indexing/in-turns.ts";
import { type JobContext, type JobType, seedOption } from "../../jobs/job-type.ts";
import { STEPS, stageOf } from "../../jobs/progress.ts";
import type { Report } from "../../outfits/learn.ts";
import { requireEnoughOutfits, usableOutfits } from "../../outfits/sample.ts";
import type { Layout } from "../../profiles/stored-shape.ts";
import type { Parts } from "../parts.ts";
import type { OutfitReport } from "../reports.ts";
import { productsToWrite, writeAndActivate } from "./activation.ts";
import { gatherLesson } from "./lesson.ts";
import { trainInChild } from "./train-in-child.ts";

/** Of a request for a job, and of an uploaded file. */
export const MAX_OUTFIT_BYTES = 16 * 1024 * 1024;
/** Outfits with more ids than this are counted by the job, and not while the request waits. */
const IDS_COUNTED_AT_ONCE = 20_000;

export const productId = z
  .union(
    [z.string().min(1).max(512), z.int()],
    "expected an id: text, or a whole number below 2^53",
  )
  .transform(String);
const ids = z.array(productId);
const outfit = z.preprocess(
  (given) => (Array.isArray(given) ? { items: given } : given),
  z.object(
    { items: ids, style: z.string().trim().min(1).max(100).optional() },
    'expected a list of ids, or {"items": [...], "style": "..."}',
  ),
);

/** In turns: in one go, the largest request would hold up every search for most of a second. */
const checkedOutfits = (given: unknown[]): Promise<ListedOutfit[]> =>
  inTurns(given, (each, at) => {
    const { data, error } = outfit.safeParse(each);
    if (!error) return data;
    const issues = error.issues.map((issue) => ({
      ...issue,
      path: ["outfits", at, ...issue.path],
    }));
    throw invalidRequest(new z.ZodError(issues));
  });

const trainOptions = catchUpOptions.extend({
  /** By default those that the profile was last given. `check` looks inside. */
  outfits: z.custom<unknown[]>(Array.isArray, "expected a list of outfits").optional(),
  index: z.string().optional(),
  seed: seedOption,
  /** By default only while the profile has no active model. */
  activate: z.boolean().optional(),
});
/** As they are stored, with the number of the set in place of the outfits. */
type TrainOptions = z.infer<typeof trainOptions> & { set?: number; unasked?: boolean };

interface Checkpoint {
  model: string;
  warnings: string[];
}

function doubtsAbout({ unknown_ids: unknown, fill_in_the_blank: blanks }: Report): string[] {
  const doubts: string[] = [];
  if (unknown.count > 0)
    doubts.push(
      `ids that name no product with a vector: ${unknown.count}, such as [${unknown.examples[0]}]`,
    );
  if (blanks.model !== null && blanks.model <= Math.max(blanks.cosine ?? 0, blanks.popularity ?? 0))
    doubts.push("on held-out outfits it does no better than a baseline: it needs more outfits");
  return doubts;
}

export function createTrainOutfitsJob(parts: Parts): JobType<TrainOptions> {
  const { background, trained, outfitSets, jobs } = parts;
  /** The lines to store, from `check` to `toStore`, by the outfits as they were given. */
  const checked = new WeakMap<unknown[], string>();

  async function check(options: TrainOptions, layout: Layout): Promise<void> {
    const { outfits, index, activate } = options;
    await background.profiles.indicesForJob(layout, index);
    if (outfits) {
      const listed = await checkedOutfits(outfits);
      const lists = listed.map(({ items }) => items);
      if (lists.reduce((sum, { length }) => sum + length, 0) <= IDS_COUNTED_AT_ONCE)
        requireEnoughOutfits(usableOutfits(lists, lists.flat()));
      checked.set(outfits, (await inTurns(listed, (each) => JSON.stringify(each))).join("\n"));
    } else if (outfitSets.latest(layout.profile.name) === undefined) {
      const reason = `give [outfits], a list of lists of ids, or send a file to POST /_lookalike/profiles/${layout.profile.name}/outfits/upload`;
      throw new LookalikeError("invalid_request", reason);
    }
    if (activate) await productsToWrite(parts, layout, options);
  }

  function toStore({ outfits, ...options }: TrainOptions, layout: Layout): TrainOptions {
    const { name } = layout.profile;
    const wanted = jobs.unfinished().flatMap((job) => (job.options as TrainOptions).set ?? []);
    const given = outfits && checked.get(outfits);
    const set = given ? outfitSets.add(name, given, wanted) : outfitSets.latest(name);
    const unasked = options.activate === undefined && !trained.active(layout, "outfits");
    return { ...options, set, unasked, activate: options.activate ?? unasked };
  }

  async function train(options: TrainOptions, context: JobContext): Promise<Checkpoint> {
    const { layout, signal } = context;
    const lines = outfitSets.get(options.set as number)?.split("\n") ?? [];
    const listed = await inTurns(lines, (line): ListedOutfit => JSON.parse(line));
    const { lesson, warnings } = await gatherLesson(
      background,
      listed,
      options,
      stageOf(context, 0, 0.1),
    );
    const { progress } = stageOf(context, 0.1, 1);
    const { file, report, warning } = await trainInChild(
      { ...lesson, dims: layout.space.dims },
      { signal, onProgress: (share) => progress(share, 1) },
    );
    const stored = {
      file: Buffer.from(file),
      report: { seed: options.seed, ...report } satisfies OutfitReport,
    };
    return {
      model: trained.add(layout, "outfits", stored),
      warnings: [...warnings, ...(warning ? [warning] : []), ...doubtsAbout(report)],
    };
  }

  async function run(options: TrainOptions, context: JobContext): Promise<unknown> {
    const share = options.activate ? 0.8 : 1;
    const done =
      (context.checkpoint as Checkpoint | undefined) ??
      (await train(options, stageOf(context, 0, share)));
    context.progress(share * STEPS, STEPS, done);
    const { model, warnings } = done;
    const result = { model, ...(trained.get(context.layout, "outfits", model).report as Report) };
    const later = `POST /_lookalike/profiles/${context.layout.profile.name}/outfits/models/${model}/activate (lookalike outfits use ${model})`;
    // Another training may have finished since this one was queued.
    const overtaken =
      options.unasked && (trained.active(context.layout, "outfits")?.id ?? model) !== model;
    if (!options.activate || overtaken) return { ...result, active: false, warnings, next: later };
    try {
      return {
        ...result,
        ...(await writeAndActivate(parts, model, options, stageOf(context, share, 1))),
        warnings,
      };
    } catch (error) {
      if (!options.unasked || (error as LookalikeError).code !== "unsafe_rewrite") throw error;
      context.progress(STEPS, STEPS);
      const refusal = `it was not activated: ${(error as Error).message}`;
      return { ...result, active: false, warnings: [...warnings, refusal], next: later };
    }
  }

  return {
    options: trainOptions,
    writes: ({ activate }) => activate === true,
    check,
    toStore,
    run,
  };
}
