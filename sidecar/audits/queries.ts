/** The searches that precision is measured on. */
import { type Filter, filterQuery } from "../search/knn.ts";
import type { RealSearch } from "../search/recent-searches.ts";
import { type Sampled, sampleProducts } from "./sample.ts";
import type { Snapshot } from "./snapshot.ts";

/** Filters of each selectivity, so that no one part of the index decides. */
const WINDOWS = 3;

export interface Query extends RealSearch {
  source: "index" | "searches";
  /** The share of the products that its filter leaves. */
  selectivity: number;
}

export type ProductQuery = Query & Sampled;

/** Random products. Each leaves itself out, since finding itself would be a free hit. */
export async function productQueries(
  snapshot: Snapshot,
  size: number,
  seed: string,
): Promise<ProductQuery[]> {
  const queries: ProductQuery[] = [];
  for await (const product of sampleProducts(snapshot, size, seed)) {
    queries.push({ ...product, source: "index", leftOut: [product.id], selectivity: 1 });
  }
  return queries;
}

const selectivityOf = async ({ count, products }: Snapshot, filter: Filter): Promise<number> =>
  (await count(filterQuery(filter))) / products;

/**
 * The same queries, under filters of about these selectivities in turn. A range of sequence numbers
 * needs no knowledge of the shop's fields, and like a category it follows the order of the feed.
 */
export async function underFilters(
  snapshot: Snapshot,
  queries: ProductQuery[],
  selectivities: number[],
): Promise<Query[]> {
  const seqNos = queries.map(({ seqNo }) => seqNo).sort((a, b) => a - b);
  const seqNoAt = (share: number) => seqNos[Math.round(share * (seqNos.length - 1))];
  const filters: Pick<Query, "filter" | "selectivity">[] = [];
  for (let window = 0; window < WINDOWS; window++) {
    for (const wanted of selectivities) {
      const start = ((1 - wanted) * window) / (WINDOWS - 1);
      const range = { _seq_no: { gte: seqNoAt(start), lte: seqNoAt(start + wanted) } };
      const filter = { required: [{ range }], excluded: [] };
      filters.push({ filter, selectivity: await selectivityOf(snapshot, filter) });
    }
  }
  return queries.map((query, at) => ({ ...query, ...filters[at % filters.length] }));
}

/** Leaves out those whose filter the cluster refuses, or that match nothing. */
export async function realQueries(snapshot: Snapshot, searches: RealSearch[]): Promise<Query[]> {
  const queries: Query[] = [];
  for (const search of searches) {
    const { filter } = search;
    const selectivity = filter ? await selectivityOf(snapshot, filter).catch(() => 0) : 1;
    if (selectivity > 0) queries.push({ ...search, source: "searches", selectivity });
  }
  return queries;
}
