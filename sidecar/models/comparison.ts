/** Sets the neighbours of a profile's two models side by side, on the same products. */

import { sum } from "simple-statistics";
import { z } from "zod";
import type { Parts } from "../audits/parts.ts";
import { interval, intervalOf } from "../audits/precision.ts";
import { productPages } from "../audits/sample.ts";
import { type Snapshot, withSnapshot } from "../audits/snapshot.ts";
import { inRandomOrder } from "../cluster/random-order.ts";
import type { JobContext } from "../jobs/job-type.ts";
import { stageOf } from "../jobs/progress.ts";
import { type CoveredIndex, withLayout } from "../profiles/coverage.ts";
import { dialectsOf } from "../profiles/dialect.ts";
import { membersOf, textsAt } from "../profiles/source-texts.ts";
import { eachModel } from "../profiles/stored-shape.ts";
import { hasAnyVector } from "../search/knn.ts";
import { findNeighbours, searchIn } from "../search/neighbours.ts";
import { scanPlan } from "../search/plans.ts";

const K = 10;

export const comparison = z.object({
  created_at: z.iso.datetime(),
  products: z.int().describe("With vectors of both models. Only these are searched."),
  queries: z.int(),
  overlap_at_10: interval.describe("The share of the 10 nearest products that both models find."),
  category_precision_at_10: z
    .record(z.string(), interval)
    .optional()
    .describe(
      "By model id: the share of the 10 nearest that are of the query's `fields.category`.",
    ),
});
export type Comparison = z.infer<typeof comparison>;

interface Outcome {
  overlap: number;
  /** For each model. Absent when the query has no category. */
  sameCategory?: number[];
}

/** From the source, since the field may be text or not indexed. Of several values, all must agree. */
async function categoriesOf(
  { scope, index }: Snapshot,
  ids: string[],
): Promise<Map<string, string>> {
  const path = index.layout.profile.fields?.category;
  if (!path) return new Map();
  type Reply = { hits?: { hits: { _id: string; _source?: object }[] } };
  const body = { size: ids.length, query: { ids: { values: ids } }, _source: [path] };
  const { hits } = await searchIn<Reply>(scope, body, "hits.hits._id,hits.hits._source");
  const found = (hits?.hits ?? []).map(({ _id, _source = {} }): [string, string] => [
    _id,
    textsAt(membersOf(_source), path).sort().join("\n"),
  ]);
  return new Map(found);
}

async function compareIn(
  snapshot: Snapshot,
  { queries: size, seed }: { queries: number; seed: number },
  { progress }: JobContext,
): Promise<{ products: number; outcomes: Outcome[] }> {
  const { scope, paced } = snapshot;
  const sides = eachModel(snapshot.index.layout).map((own) => withLayout(snapshot.index, own));
  const both = {
    bool: { filter: sides.map(({ layout, slots }) => hasAnyVector(layout.space, slots)) },
  };
  const products = await snapshot.count(both);
  const outcomes: Outcome[] = [];
  if (products < 2) return { products, outcomes };

  // One snapshot and one seed give both models the same products.
  const sample = { query: inRandomOrder(both, `compare ${seed}`), sort: ["_score"] };
  const samples: Map<string, Map<string, number[]>>[] = [];
  for (const index of sides) {
    const byId = new Map<string, Map<string, number[]>>();
    for await (const page of productPages({ ...snapshot, index }, sample, size))
      for (const { id, vectors } of page) byId.set(id, vectors);
    samples.push(byId);
  }

  async function nearest(index: CoveredIndex, id: string, vector: number[]): Promise<string[]> {
    const filter = { required: [both], excluded: [{ ids: { values: [id] } }] };
    const where = { space: index.layout.space, slots: index.slots, dialects: dialectsOf([index]) };
    const search = { ...where, vector, k: K, ...filter, plan: scanPlan(K) };
    return (await paced(() => findNeighbours(scope, search))).value.map(({ _id }) => _id);
  }

  for (const [id, vectors] of samples[0] ?? []) {
    const slot = [...vectors.keys()].find((name) => samples[1]?.get(id)?.has(name));
    if (slot === undefined) continue;
    const lists: string[][] = [];
    for (const [at, side] of sides.entries())
      lists.push(await nearest(side, id, samples[at]?.get(id)?.get(slot) as number[]));
    const [ours = [], theirs = []] = lists;
    if (ours.length === 0 || theirs.length === 0) continue;
    const categories = await categoriesOf(snapshot, [...new Set([id, ...ours, ...theirs])]);
    const category = categories.get(id);
    const share = (list: string[], counts: (id: string) => boolean): number =>
      list.filter(counts).length / list.length;
    outcomes.push({
      overlap: share(ours, (each) => theirs.includes(each)),
      sameCategory: category
        ? lists.map((list) => share(list, (each) => categories.get(each) === category))
        : undefined,
    });
    progress(outcomes.length, Math.min(size, products));
  }
  return { products, outcomes };
}

/** `context` has the whole profile's layout. Undefined when too few products have both vectors. */
export async function compareModels(
  parts: Parts,
  options: { index?: string; queries: number; seed: number },
  context: JobContext,
): Promise<Comparison | undefined> {
  const { layout } = context;
  const indices = await parts.background.profiles.indicesForJob(layout, options.index);
  const results: Awaited<ReturnType<typeof compareIn>>[] = [];
  for (const [at, index] of indices.entries()) {
    const stage = stageOf(context, at / indices.length, (at + 1) / indices.length);
    results.push(
      await withSnapshot(parts, index, context, (snapshot) => compareIn(snapshot, options, stage)),
    );
  }
  const outcomes = results.flatMap((each) => each.outcomes);
  if (outcomes.length === 0) return undefined;
  const labelled = outcomes.flatMap(({ sameCategory }) => (sameCategory ? [sameCategory] : []));
  const byModel = eachModel(layout).map(({ space }, at) => [
    space.id,
    intervalOf(labelled.map((shares) => shares[at] as number)),
  ]);
  return {
    created_at: new Date().toISOString(),
    products: sum(results.map(({ products }) => products)),
    queries: outcomes.length,
    overlap_at_10: intervalOf(outcomes.map(({ overlap }) => overlap)),
    category_precision_at_10: labelled.length > 0 ? Object.fromEntries(byModel) : undefined,
  };
}
