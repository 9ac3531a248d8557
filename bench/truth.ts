/** Brute force in float64, outside the cluster and apart from the product's own audit code. */
import { INDEX, type Send } from "./stage.ts";

export const K = 100;
const TIE = 1e-6;

export interface Product {
  id: string;
  vector: number[];
  fields: Record<string, unknown>;
}

interface Hit {
  _id: string;
  sort: unknown[];
  _source: Record<string, unknown>;
  fields: Record<string, number[][]>;
}

export async function readProducts(direct: Send): Promise<Product[]> {
  const products: Product[] = [];
  const page = {
    size: 2000,
    sort: "_doc",
    query: { term: { "lookalike.state": "ready" } },
    _source: { excludes: ["lookalike"] },
    docvalue_fields: ["lookalike.*.vector"],
  };
  for (let after: unknown[] | undefined; ; ) {
    const body = JSON.stringify({ ...page, search_after: after });
    const hits: Hit[] = JSON.parse((await direct("POST", `/${INDEX}/_search`, body)).text).hits
      .hits;
    if (hits.length === 0) return products;
    for (const { _id: id, _source: fields, fields: vectors } of hits) {
      products.push({ id, fields, vector: Object.values(vectors)[0]?.[0] ?? [] });
    }
    after = hits.at(-1)?.sort;
  }
}

export const idsIn = (text: string): string[] =>
  JSON.parse(text).hits.hits.map(({ _id }: Hit) => _id);

/** Returns a judge of one query's hits. A photo that repeats ties, and either copy is right. */
export function judge(
  products: { id: string; vector: ArrayLike<number> }[],
  query: ArrayLike<number>,
): (ids: string[]) => number {
  const similarities = Float64Array.from(products, ({ vector }) => {
    let sum = 0;
    for (let at = 0; at < query.length; at++) sum += (query[at] as number) * (vector[at] as number);
    return sum;
  });
  const best = similarities.toSorted().slice(-K);
  const bar = (best[0] as number) - TIE;
  const close = products.filter((_, at) => (similarities[at] as number) >= bar);
  const right = new Set(close.map(({ id }) => id));
  return (ids) => ids.filter((id) => right.has(id)).length / best.length;
}
