/** A backfill's dry run. It reads documents, and neither writes any nor fetches an image. */
import { sum } from "simple-statistics";
import type { Embedder } from "../../embedding/embedder.ts";
import type { JobContext } from "../../jobs/job-type.ts";
import { type Background, modelFor } from "./background.ts";
import type { RewriteOptions, Target } from "./job-targets.ts";
import { subjectOf } from "./revisions.ts";
import { type Query, snapshotPages } from "./scans.ts";

/** Larger indices are estimated from a random sample of about this many documents. */
const SAMPLE = 20_000;
const PAGE_SIZE = 250;
const TIMED_IMAGES = 32;
/** These three were measured: see docs/benchmarks.md. Fetching and decoding slow the model to this share. */
const SHARE_OF_MODEL_RATE = 0.8;
const SECONDS_A_WRITE = 0.0009;
/** A float and a byte for each dimension, and as much again where `_source` holds the vector too. */
const BYTES_A_DIMENSION = { vectorInSource: 11.3, vectorHidden: 5.2 };

interface Work {
  /** Documents to write, and the vectors that they gain. */
  documents: number;
  images: number;
  /** Distinct images that neither the cache nor the profile's indices hold. */
  toEmbed: number;
}

async function imagesASecond(embedder: Embedder): Promise<number> {
  const pixels = new Uint8Array(3 * embedder.model.inputSize ** 2).map((_, at) => at * 7);
  const started = performance.now();
  await Promise.all(
    Array.from({ length: TIMED_IMAGES }, () => embedder.embed(pixels, "background")),
  );
  return (1000 * TIMED_IMAGES) / (performance.now() - started);
}

async function workIn(
  background: Background,
  target: Target,
  signal: AbortSignal,
  onRead: (documents: number) => void,
): Promise<Work> {
  const { client, read, fillSlots } = background;
  const { index, documents: total } = target;
  const random = { random_score: { seed: 1, field: "_seq_no" }, boost_mode: "replace" };
  const sampled = {
    function_score: { query: target.query, ...random, min_score: 1 - SAMPLE / total },
  } as Query;
  const query = total > SAMPLE ? sampled : target.query;

  const toEmbed = new Set<string>();
  let [seen, documents, images] = [0, 0, 0];
  for await (const page of snapshotPages(client, index, { query, pageSize: PAGE_SIZE, signal })) {
    const stored = await read(index, page, { withSource: true, signal });
    const subjects = stored.map((document) => subjectOf(index.layout, document));
    const filled = await fillSlots(index.layout, subjects, { index, signal });
    for (const [at, { sources, stored: slots }] of subjects.entries()) {
      const missing = sources.filter((source) => {
        const slot = slots[source.slot];
        return !slot?.vector || ("url" in source && slot.source !== source.fingerprint);
      });
      for (const source of missing) {
        if ("url" in source && !filled[at]?.slots[source.slot]?.vector)
          toEmbed.add(source.fingerprint);
      }
      images += missing.length;
      if (missing.length > 0) documents++;
    }
    seen += page.length;
    onRead(page.length);
  }
  const scaled = (count: number): number => Math.round((count * total) / Math.max(1, seen));
  return { documents: scaled(documents), images: scaled(images), toEmbed: scaled(toEmbed.size) };
}

export async function estimate(
  background: Background,
  targets: Target[],
  options: RewriteOptions,
  context: JobContext,
): Promise<object> {
  const { layout, signal } = context;
  const toRead = sum(targets.map(({ documents }) => Math.min(SAMPLE, documents)));
  let read = 0;
  const onRead = (documents: number): void => {
    read += documents;
    context.progress(Math.min(read, toRead), toRead);
  };
  const works: (Work & { bytes: number })[] = [];
  for (const target of targets) {
    const work = await workIn(background, target, signal, onRead);
    const hidden = await background.hidesVectors(target.index);
    const bytesEach =
      layout.space.dims * BYTES_A_DIMENSION[hidden ? "vectorHidden" : "vectorInSource"];
    works.push({ ...work, bytes: work.images * bytesEach * (1 + target.index.replicas) });
  }
  const [documents, images, toEmbed, bytes] = (
    ["documents", "images", "toEmbed", "bytes"] as const
  ).map((key) => sum(works.map((work) => work[key]))) as [number, number, number, number];

  const model = toEmbed > 0 ? layout.space.model : undefined;
  if (model) await modelFor(layout, background.embedders, signal);
  const rate = model ? await imagesASecond(background.embedders.of(model)) : Infinity;
  const embedding = toEmbed / (SHARE_OF_MODEL_RATE * rate);
  const scanned = sum(targets.map((target) => target.documents));
  context.progress(toRead, toRead);
  return {
    dry_run: true,
    documents: scanned,
    documents_to_write: documents,
    images,
    images_to_embed: toEmbed,
    seconds: Math.ceil(
      Math.max(
        embedding + scanned * SECONDS_A_WRITE,
        scanned / (options.max_per_second ?? Infinity),
      ),
    ),
    disk_bytes: Math.round(bytes),
    sampled: targets.some((target) => target.documents > SAMPLE),
    refusals: targets.flatMap(({ refusal }) => refusal ?? []),
  };
}
