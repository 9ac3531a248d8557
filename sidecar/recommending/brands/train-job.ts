import { rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { DEFAULT_MIN_PRODUCTS, type Learnt } from "../../brands/learn.ts";
import { entryBeside } from "../../child-process.ts";
import { LookalikeError } from "../../errors.ts";
import { rewriteOptions, targetsOf } from "../../indexing/background/job-targets.ts";
import { inTurns } from "../../indexing/in-turns.ts";
import { runInChild } from "../../jobs/child.ts";
import { type JobContext, type JobType, seedOption } from "../../jobs/job-type.ts";
import { stageOf } from "../../jobs/progress.ts";
import { wholeShelf } from "../outfits/lesson.ts";
import type { Parts } from "../parts.ts";
import type { BrandReport } from "../reports.ts";
import { seenProducts } from "./similar.ts";
import { sourcePages } from "./source-pages.ts";
import { brandFieldsOf, productTexts } from "./texts.ts";

/** Their text waits in a file, of at most 2,000 characters a product. */
const MAX_PRODUCTS = 20_000_000;

export interface Errand {
  file: string;
  minProducts: number;
  seed: number;
}

const trainOptions = rewriteOptions.pick({ index: true, query: true }).extend({
  min_products: z.int().min(1).default(DEFAULT_MIN_PRODUCTS),
  seed: seedOption,
  /** By default only while the profile has no active model. */
  activate: z.boolean().optional(),
});
type TrainOptions = z.infer<typeof trainOptions>;

export function createTrainBrandsJob({
  background,
  trained,
  dataDir,
}: Parts): JobType<TrainOptions> {
  async function targetsFor(options: TrainOptions, layout: JobContext["layout"]) {
    const fields = brandFieldsOf(layout.profile);
    const targets = await targetsOf(background, layout, options);
    const total = targets.reduce((sum, { documents }) => sum + documents, 0);
    if (total <= MAX_PRODUCTS) return { fields, targets, total };
    const reason = `train_brands reads at most ${MAX_PRODUCTS} products, and there are ${total}: narrow it with [query] or [index]`;
    throw new LookalikeError("invalid_request", reason);
  }

  async function* lines(
    options: TrainOptions,
    { layout, signal, progress }: JobContext,
  ): AsyncGenerator<string> {
    const { fields, targets, total } = await targetsFor(options, layout);
    const reading = { fields: [fields.brand, ...fields.texts], signal };
    let done = 0;
    for (const [at, target] of targets.entries()) {
      const earlier = targets.slice(0, at);
      for await (const page of sourcePages(background.client, target, { ...reading, earlier })) {
        const products = await inTurns(page, (source) => productTexts(fields, source));
        yield products
          .flat()
          .map((product) => `${JSON.stringify(product)}\n`)
          .join("");
        done += page.length;
        progress(done, total);
      }
    }
  }

  async function learn(options: TrainOptions, context: JobContext): Promise<Learnt> {
    // One such job runs at a time, so the next one overwrites what a crash has left.
    const file = join(dataDir, "brand-texts.jsonl");
    try {
      await writeFile(file, lines(options, stageOf(context, 0, 0.4)), { mode: 0o600 });
      const { progress } = stageOf(context, 0.4, 1);
      return await runInChild<Errand, Learnt>(
        entryBeside(import.meta.url, "train-main"),
        { file, minProducts: options.min_products, seed: options.seed },
        { signal: context.signal, onProgress: (share) => progress(share, 1) },
      );
    } finally {
      await rm(file, { force: true });
    }
  }

  async function run(options: TrainOptions, context: JobContext): Promise<unknown> {
    const { layout, signal } = context;
    const { file, report } = await learn(options, context);
    signal.throwIfAborted();
    const fields = brandFieldsOf(layout.profile);
    if (!file) {
      const reason = `similar brands need 2 brands with ${options.min_products} products each (min_products), and ${report.brands} have that many, among ${report.products} products with a [${fields.brand}] and a [${fields.texts.join("] or [")}]`;
      throw new LookalikeError("too_few_labels", reason);
    }
    const stored = {
      file: Buffer.from(file),
      report: { seed: options.seed, ...report } satisfies BrandReport,
    };
    const model = trained.get(layout, "brands", trained.add(layout, "brands", stored));
    const active = options.activate ?? !trained.active(layout, "brands");
    if (active) trained.activate(model);

    const { scope } = await wholeShelf(background, layout, { index: options.index, signal });
    const largest = trained
      .brandModel(model)
      .brands.slice(0, 1)
      .map((brand) => ({ brand }));
    const [found] = await seenProducts(scope, fields, largest).catch(() => []);
    const warnings = found?.length
      ? []
      : [
          `[${fields.brand}] cannot be searched, so the brands route will find none: map it as keyword or text, and not as nested`,
        ];
    const next = active
      ? undefined
      : `POST /_lookalike/profiles/${layout.profile.name}/brands/models/${model.id}/activate (lookalike brands use ${model.id})`;
    return { model: model.id, ...stored.report, active, warnings, next };
  }

  return { options: trainOptions, writes: () => false, check: targetsFor, run };
}
