/** The peer: Elasticsearch's own approximate search over the same vectors, called directly. */
import { mean } from "simple-statistics";
import type { Send } from "./stage.ts";
import { idsIn, judge, K, type Product } from "./truth.ts";

const TARGET = 0.99;
const BULK = 1000;
const SETTINGS = [100, 150, 200, 300, 500, 1000].flatMap((candidates) =>
  [1.2, 2, 3, 5].map((oversample) => ({ candidates, oversample })),
);

export interface Peer {
  name: string;
  path: string;
  bodyFor(vector: number[], filter?: object[]): string;
}

/** Indexes the products, and finds the lightest setting that reaches the target on `queries`. */
export async function hnswPeer(
  direct: Send,
  type: string,
  products: Product[],
  queries: number[][],
): Promise<Peer> {
  const vector = { type: "dense_vector", similarity: "dot_product", index_options: { type } };
  await direct("PUT", `/${type}`, JSON.stringify({ mappings: { properties: { vector } } }));
  for (let from = 0; from < products.length; from += BULK) {
    const lines = products
      .slice(from, from + BULK)
      .map(
        ({ id, vector, fields }) =>
          `${JSON.stringify({ index: { _id: id } })}\n${JSON.stringify({ ...fields, vector })}\n`,
      );
    await direct("POST", `/${type}/_bulk`, lines.join(""));
  }
  await direct("POST", `/${type}/_refresh`);

  const path = `/${type}/_search`;
  const judged = queries.map((query) => ({ query, precisionOf: judge(products, query) }));
  const work = ({ candidates, oversample }: (typeof SETTINGS)[number]): number =>
    Math.max(candidates, K * oversample) + K * oversample;
  for (const { candidates, oversample } of SETTINGS.toSorted((a, b) => work(a) - work(b))) {
    const knn = {
      field: "vector",
      k: K,
      num_candidates: candidates,
      rescore_vector: { oversample },
    };
    const bodyFor: Peer["bodyFor"] = (query_vector, filter) =>
      JSON.stringify({ size: K, _source: false, knn: { ...knn, query_vector, filter } });
    const precisions: number[] = [];
    for (const { query, precisionOf } of judged) {
      precisions.push(precisionOf(idsIn((await direct("POST", path, bodyFor(query))).text)));
    }
    if (mean(precisions) < TARGET) continue;
    const name = `${type}, ${candidates} candidates, oversample ${oversample} (${mean(precisions).toFixed(4)})`;
    return { name, path, bodyFor };
  }
  throw new Error(`${type} does not reach ${TARGET}`);
}
