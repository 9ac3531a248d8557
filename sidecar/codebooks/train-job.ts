import { sum } from "simple-statistics";
import { z } from "zod";
import type { Parts } from "../audits/parts.ts";
import { sampleVectors } from "../audits/sample.ts";
import { countProducts, withSnapshot } from "../audits/snapshot.ts";
import { entryBeside } from "../child-process.ts";
import { postWith } from "../cluster/client.ts";
import { LookalikeError } from "../errors.ts";
import { runInChild } from "../jobs/child.ts";
import type { JobContext, JobType } from "../jobs/job-type.ts";
import { STEPS, stageOf } from "../jobs/progress.ts";
import type { Layout } from "../profiles/stored-shape.ts";
import { checkShape } from "../tokens/codebook.ts";
import type { CodebookFile } from "../tokens/codebook-file.ts";
import { defaultK, trainingSample } from "../tokens/shapes.ts";
import type { Training } from "../tokens/train.ts";
import { ERROR_SAMPLE } from "./health.ts";
import { shelfOf } from "./shelf.ts";
import { adopt, adoptionOptions, checkRewritable } from "./token-jobs.ts";
import { viewOf } from "./view.ts";

const ROUNDS = 12;
const MAX_HELD_OUT_SHARE = 0.1;

export interface Lesson extends Training {
  /** The vectors that come as floats. */
  count: number;
  dims: number;
  products: number;
  /** How many rows measure the error, and do not train. */
  heldOut: number;
}
export type Trained = Pick<CodebookFile, "codebook" | "trainingError">;

const trainOptions = adoptionOptions.extend({
  /** To learn from. A codebook serves every index of its profile. */
  index: z.string().optional(),
  m: z.int().min(1).optional(),
  k: z.int().min(1).optional(),
  activate: z.boolean().default(false),
});
type TrainOptions = z.infer<typeof trainOptions>;

function requireVectors(found: number, k: number): void {
  if (found >= k) return;
  const reason = `k=${k} needs at least ${k} products with a vector, and there are ${found}`;
  throw new LookalikeError("too_few_vectors", reason);
}

async function survey({ background }: Parts, options: TrainOptions, layout: Layout) {
  const { dims } = layout.space;
  const post = postWith(background.client);
  const indices = await background.profiles.indicesForJob(layout, options.index);
  const counts = await Promise.all(
    indices.map((index) => countProducts({ post, index: index.name }, index)),
  );
  const products = sum(counts);
  const { m = 1, k = defaultK(products, dims, m) } = options;
  checkShape({ dims, m, k });
  requireVectors(products, k);
  return { indices, products, shape: { dims, m, k } } as const;
}

async function train(parts: Parts, options: TrainOptions, context: JobContext): Promise<number> {
  const { layout, signal } = context;
  const { seed } = options;
  const { indices, products, shape } = await survey(parts, options, layout);
  const share = (trainingSample(shape) + ERROR_SAMPLE) / products;
  const samples: Float32Array[] = [];
  for (const [at, index] of indices.entries()) {
    const { progress } = stageOf(context, at / indices.length / 2, (at + 1) / indices.length / 2);
    const sample = await withSnapshot(parts, index, context, (snapshot) =>
      sampleVectors(snapshot, Math.ceil(share * snapshot.products), `train ${seed}`, progress),
    );
    samples.push(sample);
  }
  const rows = sum(samples.map(({ length }) => length / shape.dims));
  requireVectors(rows, shape.k);
  const heldOut = Math.min(ERROR_SAMPLE, Math.floor(MAX_HELD_OUT_SHARE * rows), rows - shape.k);
  const trained = await runInChild<Lesson, Trained>(
    entryBeside(import.meta.url, "train-main"),
    { ...shape, count: rows, products, heldOut, seed, rounds: ROUNDS },
    { signal, floats: samples, onProgress: (done) => stageOf(context, 0.5, 1).progress(done, 1) },
  );
  const provenance = `${ROUNDS} rounds of k-means, seed ${seed}, on ${rows - heldOut} images of the profile ${layout.profile.name}`;
  return shelfOf(parts.shelves, layout).add({ ...trained, model: layout.space.id, provenance }).id;
}

/** `from` is the share of the job that is already done. */
export async function trainAndAdopt(
  parts: Parts,
  options: TrainOptions,
  context: JobContext,
  from = 0,
): Promise<unknown> {
  const trained = options.activate ? from + 0.1 : 1;
  const known = context.checkpoint as { codebook: number } | undefined;
  const codebook =
    known?.codebook ?? (await train(parts, options, stageOf(context, from, trained)));
  context.progress(Math.round(STEPS * trained), STEPS, { codebook });
  if (options.activate) return adopt(parts, { ...options, codebook }, stageOf(context, trained, 1));
  return { codebook: viewOf(shelfOf(parts.shelves, context.layout).get(codebook)) };
}

export function createTrainJob(parts: Parts): JobType<TrainOptions> {
  return {
    options: trainOptions,
    writes: ({ activate }) => activate,
    async check(options, layout) {
      await survey(parts, options, layout);
      if (options.activate) await checkRewritable(parts, layout, options);
    },
    run: (options, context) => trainAndAdopt(parts, options, context),
  };
}
