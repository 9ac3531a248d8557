/** Makes for a new model what the old one has, where the catalogue shows that it is right. */
import { randomInt } from "node:crypto";
import { postWith } from "../cluster/client.ts";
import { trainAndAdopt } from "../codebooks/train-job.ts";
import type { ModelInfo } from "../embedding/embedder.ts";
import { LookalikeError } from "../errors.ts";
import type { RewriteOptions } from "../indexing/background/job-targets.ts";
import { subjectOf } from "../indexing/background/revisions.ts";
import { listOnce } from "../indexing/background/scans.ts";
import { isImage, PLACEHOLDER_ERROR } from "../indexing/slots.ts";
import type { JobContext } from "../jobs/job-type.ts";
import { type CoveredIndex, withLayout } from "../profiles/coverage.ts";
import { dialectsOf } from "../profiles/dialect.ts";
import { type Layout, ROOT } from "../profiles/stored-shape.ts";
import { findNeighbours } from "../search/neighbours.ts";
import { exactPlan } from "../search/plans.ts";
import type { Placeholder } from "../store/placeholders.ts";
import { roundedVector } from "../tokens/vectors.ts";
import { tuneAll } from "../tuning/tune-all.ts";
import type { Parts } from "./parts.ts";

/** Closer than this to a product, the placeholder cannot be told from it. */
const TOO_CLOSE = 0.9999;

/** Only its vector was kept, so the image comes from a product that shows it. */
async function urlsShowing(
  { background: { client, read } }: Parts,
  index: CoveredIndex,
  { name }: Placeholder,
  signal: AbortSignal,
): Promise<string[]> {
  const words = `${PLACEHOLDER_ERROR} [${name}]`;
  const listed = await listOnce(
    client,
    index,
    { wildcard: { [`${ROOT}.error`]: `*${words}` } },
    signal,
  );
  const urls = (await read(index, listed, { withSource: true, signal })).flatMap((document) => {
    const { sources, stored } = subjectOf(index.layout, document);
    return sources.filter(isImage).filter(({ slot }) => stored[slot]?.error?.endsWith(words));
  });
  return [...new Set(urls.map(({ url }) => url))];
}

async function carryPlaceholder(
  parts: Parts,
  indices: CoveredIndex[],
  placeholder: Placeholder,
  { layout, signal }: JobContext,
): Promise<void> {
  const { background, queryImages, placeholders } = parts;
  const { space } = layout;
  const found = await Promise.all(
    indices.map((index) => urlsShowing(parts, index, placeholder, signal)),
  );
  const [url] = found.flat();
  if (url === undefined || !space.model) return;
  // The URL may show a real photo by now.
  const { layout: old } = indices[0] as CoveredIndex;
  const image = { profile: layout.profile.name, url };
  const seen = await queryImages.embedded({ ...image, model: old.space.model as ModelInfo });
  if (placeholders.find(old, seen.vector) !== placeholder.name) return;
  const { vector } = await queryImages.embedded({ ...image, model: space.model });
  const scope = {
    post: postWith(background.client, signal),
    index: indices.map(({ name }) => name).join(),
  };
  const slots = [...new Set(indices.flatMap((index) => withLayout(index, layout).slots))];
  const where = { space, slots, dialects: dialectsOf(indices) };
  const search = { ...where, vector, k: 1, required: [], excluded: [], plan: exactPlan };
  const [nearest] = slots.length > 0 ? await findNeighbours(scope, search) : [];
  // Cosines mean different things to different models. No product may come to count as the placeholder.
  const closest = nearest ? 2 * nearest._score - 1 : -1;
  if (closest > TOO_CLOSE) return;
  const minSimilarity = Math.max(placeholder.minSimilarity, (1 + closest) / 2);
  placeholders.add(layout, {
    name: placeholder.name,
    vector: roundedVector(vector),
    minSimilarity,
  });
}

/** Without a plan of its own, the model of `layout` would scan an index that the active one probes. */
export const isOwedPlan = ({ proven }: Parts, indices: CoveredIndex[], layout: Layout): boolean =>
  indices.some(
    (index) => proven.of(index).probings.length > 0 && !proven.of(withLayout(index, layout)).tuned,
  );

async function carryPlan(
  parts: Parts,
  indices: CoveredIndex[],
  options: RewriteOptions,
  context: JobContext,
): Promise<void> {
  const { layout } = context;
  if (!isOwedPlan(parts, indices, layout)) return;
  const tuning = { seed: randomInt(2 ** 31), always_probe: false };
  if (layout.space.codebook) await tuneAll(parts, tuning, context);
  else
    await trainAndAdopt(parts, { ...options, ...tuning, rewrite: true, activate: true }, context);
}

/** `context` is the new model's. What cannot be carried over is a warning, and stays listed as tied. */
export async function carryOver(
  parts: Parts,
  whole: Layout,
  options: RewriteOptions,
  context: JobContext,
): Promise<string[]> {
  const { layout, signal } = context;
  const indices = await parts.background.profiles.indicesOf(whole);
  const warnings: string[] = [];
  const warnOf = (what: string) => (error: unknown) => {
    signal.throwIfAborted();
    if (!(error instanceof LookalikeError)) throw error;
    warnings.push(`${what} was not carried over: ${error.message}`);
  };
  for (const placeholder of parts.placeholders.byName(layout)) {
    if (placeholder.space === layout.space.id) continue;
    const what = `the placeholder [${placeholder.name}]`;
    await carryPlaceholder(parts, indices, placeholder, context).catch(warnOf(what));
  }
  await carryPlan(parts, indices, options, context).catch(warnOf("the plan"));
  return warnings;
}
