/**
 * Documents have two banks for style vectors. A model is written into the one that searches do not
 * use, and takes over once the products have it. The one before it stays written, for a roll-back.
 */

import { z } from "zod";
import { postWith } from "../../cluster/client.ts";
import { LookalikeError } from "../../errors.ts";
import {
  bothPasses,
  type CatchUpOptions,
  catchUpOptions,
  offeringNoRewrite,
} from "../../indexing/background/catching-up.ts";
import { safeTargetsOf, type Target } from "../../indexing/background/job-targets.ts";
import { restyling } from "../../indexing/background/revisions.ts";
import { rewriteAll, type Tally } from "../../indexing/background/rewrite-job.ts";
import type { JobContext, JobType } from "../../jobs/job-type.ts";
import { quietly } from "../../jobs/progress.ts";
import type { CoveredIndex } from "../../profiles/coverage.ts";
import { eachModel, type Layout } from "../../profiles/stored-shape.ts";
import { hasAnyVector } from "../../search/knn.ts";
import { countIn } from "../../search/neighbours.ts";
import type { TrainedModel } from "../../store/trained-models.ts";
import type { Parts } from "../parts.ts";
import { bankOf } from "./style-search.ts";

/** With more of the products unwritten, the model in use is the better one. */
const MAX_SKIPPED = 0.01;

export interface Activation extends Partial<Tally> {
  active: true;
  /** Products with an image that the two modes do not find yet. */
  lacking: number;
}

/** The profile through the embedding model whose vectors the outfit model reads. */
function layoutFor(layout: Layout, { id, space }: TrainedModel): Layout {
  const own = eachModel(layout).find((each) => each.space.id === space);
  if (own) return own;
  const reason = `the model [${id}] reads the vectors of another embedding model: run train_outfits again`;
  throw new LookalikeError("conflict", reason);
}

/** Without a model, every product that has a vector. */
function lacksStyle(layout: Layout, indices: CoveredIndex[], model?: TrainedModel) {
  const filter = hasAnyVector(layout.space, [...new Set(indices.flatMap(({ slots }) => slots))]);
  return { bool: { filter, must_not: model ? bankOf(layout, model).required : [] } };
}

async function countLacking(
  { background }: Parts,
  layout: Layout,
  model: TrainedModel,
): Promise<number> {
  const indices = await background.profiles.indicesOf(layout);
  if (indices.length === 0) return 0;
  const index = indices.map(({ name }) => name).join();
  const post = postWith(background.client);
  await post(`/${encodeURIComponent(index)}/_refresh`, "");
  return countIn({ post, index }, lacksStyle(layout, indices, model));
}

/** Throws when they cannot be rewritten safely. */
export async function productsToWrite(
  { background }: Parts,
  layout: Layout,
  { versioning, rewrite }: CatchUpOptions,
  model?: TrainedModel,
): Promise<Target[]> {
  const indices = await background.profiles.indicesOf(layout);
  if (!rewrite || indices.length === 0) return [];
  const query = lacksStyle(layout, indices, model);
  return safeTargetsOf(background, layout, { versioning, query }).catch(
    offeringNoRewrite("only products that are written from now on get style vectors"),
  );
}

export async function writeAndActivate(
  parts: Parts,
  id: string,
  options: CatchUpOptions,
  given: JobContext,
): Promise<Activation> {
  const { background, trained } = parts;
  const now = (): TrainedModel => trained.get(given.layout, "outfits", id);
  const layout = layoutFor(given.layout, now());
  await productsToWrite(parts, layout, options, now());
  // First, as a vector that is written before its field is mapped is never indexed.
  for (const index of await background.profiles.indicesOf(layout))
    await background.mappings.ensure(index, [], { styles: true });
  trained.startWriting(now());

  const write = async (context: JobContext): Promise<Tally> =>
    rewriteAll(
      background,
      await productsToWrite(parts, layout, options, now()),
      options,
      context,
      (index, page) => background.rewrite(index, page, restyling(index), context.signal),
    );
  const first = await write(given);
  const second = await write(quietly(given));
  const lacking = await countLacking(parts, layout, now());
  if (second.skipped > MAX_SKIPPED * first.documents && trained.active(layout, "outfits")) {
    const reason = `the model [${id}] was not activated, as ${second.skipped} products could not be written: ${second.skipped_examples[0]?.reason}`;
    throw new LookalikeError("conflict", reason);
  }
  given.signal.throwIfAborted();
  trained.activate(now());
  return { active: true, lacking, ...bothPasses(first, second) };
}

export function createActivateJob(parts: Parts): JobType<CatchUpOptions & { id: string }> {
  return {
    options: catchUpOptions.extend({ id: z.string() }),
    writes: () => true,
    async check(options, layout) {
      const model = parts.trained.get(layout, "outfits", options.id);
      await productsToWrite(parts, layoutFor(layout, model), options, model);
    },
    run: (options, context) => writeAndActivate(parts, options.id, options, context),
  };
}

/** At once where every product has its vectors, as after a change of mind. Otherwise returns the job that will. */
export async function activateOutfits(
  parts: Parts,
  layout: Layout,
  { id }: TrainedModel,
  { options, user }: { options: object; user: string | null },
): Promise<string | undefined> {
  const { trained, jobs } = parts;
  const model = trained.get(layout, "outfits", id);
  const own = layoutFor(layout, model);
  const isWritten = model.bank !== null && (await countLacking(parts, own, model)) === 0;
  // A job may have taken its bank during the count.
  if (!isWritten || trained.get(layout, "outfits", id).stamp !== model.stamp)
    return jobs.submit("activate_outfits", layout.profile.name, { ...options, id }, false, user);
  trained.activate(model);
  return undefined;
}
