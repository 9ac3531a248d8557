/**
 * Trains every outfit model at once. This file and training/ load TensorFlow.js, so only a child
 * process imports them for more than types. The other files are plain TypeScript.
 *
 * To train: `requireEnoughOutfits(usableOutfits(...))` (sample.ts) refuses early.
 * In the child, `runTask(learnOutfits)`.
 * Store the result with `formatOutfitModel` (model-file.ts).
 *
 * To write: store `styleVector(model, look)` (style.ts), `STYLE_DIMS` floats of unit length.
 *
 * To search: rank that one field by inner product with `sameStyleQuery(examples)` or
 * `goesWithQuery(model, examples)`. Both are of unit length, so the product is a cosine. For goes-with,
 * filter out `excludedCategories` (model.ts), which guesses the category of a bare photo.
 *
 * To explain: `judge`, then search by its `swap` and pass the hits to `rankSwaps` (judge.ts).
 *
 * To show: `listPrototypes` (prototypes.ts), `styleMap` (map.ts), `guessStyle` and `pairings` (model.ts).
 */
import { xoroshiro128plus } from "pure-rand/generator/xoroshiro128plus";
import type { RandomGenerator } from "pure-rand/types/RandomGenerator";
import { createDealer } from "../learning/batches.ts";
import { startFastestTensorFlow, startTensorFlow } from "../learning/tensorflow.ts";
import { sharesOf } from "./attributes.ts";
import type { OutfitModel } from "./model.ts";
import { learnPairings } from "./pairing.ts";
import type { KnownProduct } from "./product.ts";
import { read } from "./reader.ts";
import { requireEnoughOutfits, type Usable, usableOutfits } from "./sample.ts";
import { type BlankReport, blanksIn, scoreBlanks } from "./training/blanks.ts";
import { during, type Progress, seedFrom } from "./training/course.ts";
import { fitAttributes } from "./training/fit-attributes.ts";
import { fitHeads } from "./training/fit-heads.ts";
import { fitPaicm } from "./training/fit-paicm.ts";
import { fitReader } from "./training/fit-reader.ts";
import { fitStyles, requireStyles, type StyleReport } from "./training/fit-styles.ts";
import { kindsOf } from "./training/kinds.ts";
import { type PairReport, scorePairs } from "./training/triples.ts";

const HELD_OUT = { share: 0.1, min: 30, max: 1_000 };
/** Of products, for the axes and clusters, and for the attributes' classifiers. */
const SAMPLE = { axes: 4_000, attributes: 20_000 };

export interface Lesson {
  /** Those that the outfits and labels name. Ids that are not here are reported as unknown. */
  products: KnownProduct[];
  outfits: string[][];
  /** For the style classifier: the ids of an outfit or of one product, with its style. */
  labels?: { ids: string[]; label: string }[];
  embedder: string;
  seed: number;
  /** Leaves the native binding alone. */
  portable?: boolean;
}

/** The figures are from held-out outfits, which the model has not learnt from. */
export interface Report {
  backend: string;
  outfits: { training: number; held_out: number } & Usable["skipped"];
  products: number;
  unknown_ids: { count: number; examples: string[] };
  fill_in_the_blank: BlankReport;
  pairs?: PairReport;
  styles?: StyleReport;
}

export function holdOut(outfits: number[][], random: RandomGenerator) {
  const { share, min, max } = HELD_OUT;
  const count = Math.min(max, Math.max(min, Math.round(share * outfits.length)));
  const shuffled = createDealer(outfits, random)(outfits.length);
  return { heldOut: shuffled.slice(0, count), training: shuffled.slice(count) };
}

function labelledLooks({ labels = [], products }: Lesson) {
  const byId = new Map(products.map((product) => [product.id, product]));
  return labels
    .map(({ ids, label }) => ({ label, looks: ids.flatMap((id) => byId.get(id) ?? []) }))
    .filter(({ looks }) => looks.length > 0);
}

/** The same lesson gives the same model on the same back end. To cancel, reject from `progress`. */
export async function learnOutfits(
  lesson: Lesson,
  progress: Progress,
): Promise<{ model: OutfitModel; report: Report }> {
  const { products, embedder } = lesson;
  const usable = usableOutfits(
    lesson.outfits,
    products.map(({ id }) => id),
  );
  requireEnoughOutfits(usable);
  const labelled = lesson.labels?.length ? labelledLooks(lesson) : undefined;
  if (labelled) requireStyles(labelled.map(({ label }) => label));
  const backend = await (lesson.portable ? startTensorFlow() : startFastestTensorFlow());
  const random = xoroshiro128plus(lesson.seed);
  const run = { random, progress };
  const { training, heldOut } = holdOut(usable.outfits, random);

  const worn = [...new Set(training.flat())];
  const sampled = createDealer(worn, random)(Math.min(worn.length, SAMPLE.attributes));
  const productAt = (item: number): KnownProduct => products[item] as KnownProduct;
  const sample = sampled.slice(0, SAMPLE.axes).map(productAt);
  const reader = fitReader(sample);
  const readings = products.map((product) => read(reader, product));
  const readingAt = (item: number): Float32Array => readings[item] as Float32Array;
  const kinds = kindsOf(products, sample, seedFrom(random));
  const heads = await fitHeads({ outfits: training, readings, kinds }, during(run, 0.05, 0.7));

  const attributes = await fitAttributes(
    sampled.map((item) => ({ product: productAt(item), reading: readingAt(item) })),
    during(run, 0.7, 0.75),
  );
  const pairings = learnPairings(
    training.map((outfit) => outfit.flatMap((item) => productAt(item).category || [])),
  );
  const model: OutfitModel = { embedder, reader, heads, attributes, pairings };
  const blanks = blanksIn(heldOut, (item) => kinds[item], random);
  const report: Report = {
    backend,
    outfits: { training: training.length, held_out: heldOut.length, ...usable.skipped },
    products: worn.length,
    unknown_ids: { count: usable.unknownIds.length, examples: usable.unknownIds.slice(0, 10) },
    fill_in_the_blank: scoreBlanks(model, blanks, { products, training }),
  };

  if (attributes.length > 0) {
    const shares = products.map((product, at) =>
      sharesOf(attributes, product, () => readingAt(at)),
    );
    const course = { outfits: training, products, shares, attributes, pairings };
    model.paicm = await fitPaicm(course, during(run, 0.75, 0.95));
    report.pairs = scorePairs(model.paicm.scorer, course, heldOut, random);
  }
  if (labelled) {
    const fitted = await fitStyles(model, labelled, during(run, 0.95, 1));
    [model.styles, report.styles] = [fitted.styles, fitted.report];
  }
  await progress(1);
  return { model, report };
}
