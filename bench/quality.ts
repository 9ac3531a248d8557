import { readFile } from "node:fs/promises";
import { mean } from "simple-statistics";
import { searchByPhoto } from "../sidecar/cli/search.ts";
import { shopperPhoto } from "../sidecar/demo/garments.ts";
import type { Item } from "./data-set.ts";
import { INDEX, type Stage } from "./stage.ts";
import { idsIn, judge, K, type Product } from "./truth.ts";

export const smallCopy = async ({ file }: Item): Promise<Buffer> =>
  shopperPhoto(await readFile(file));

export async function vectorsOf({ client }: Stage, photos: Buffer[]): Promise<number[][]> {
  const vectors: number[][] = [];
  for (const photo of photos) {
    const path = `/${INDEX}/_lookalike/analyze`;
    vectors.push((await client.cluster<{ vector: number[] }>("POST", path, photo)).vector);
  }
  return vectors;
}

/** The share of products that a small copy of their photo finds in the top 3. */
export async function selfRetrieval({ client }: Stage, items: Item[]): Promise<number> {
  let found = 0;
  for (const item of items) {
    const hits = await searchByPhoto({
      client,
      index: INDEX,
      photo: await smallCopy(item),
      size: 3,
    });
    if (hits.some(({ id }) => id === item.id)) found++;
  }
  return found / items.length;
}

export interface Filter {
  name: string;
  queries: object[];
  passing: Product[];
}

/** No filter; then for 10% and 1%, a random filter, and the category that comes nearest in size. */
export function filtersFor(products: Product[]): Filter[] {
  const categories = [...new Set(products.map(({ fields }) => fields.category))].map(
    (category) => ({
      category,
      passing: products.filter(({ fields }) => fields.category === category),
    }),
  );
  const filters = [10, 1].flatMap((percent): Filter[] => {
    const passing = products.filter((_, at) => at % (100 / percent) === 0);
    const random = {
      name: `${percent}%, by id`,
      queries: [{ ids: { values: passing.map(({ id }) => id) } }],
      passing,
    };
    const miss = (count: number): number => Math.abs(count - passing.length);
    const [nearest] = categories.toSorted(
      (a, b) => miss(a.passing.length) - miss(b.passing.length),
    );
    if (!nearest?.category) return [random];
    const share = ((100 * nearest.passing.length) / products.length).toFixed(1);
    const queries = [{ term: { "category.keyword": nearest.category } }];
    return [random, { name: `${share}%, one category`, queries, passing: nearest.passing }];
  });
  return [{ name: "none", queries: [], passing: products }, ...filters];
}

const clauseSearch = (vector: number[], filter: object[]): string =>
  JSON.stringify({
    size: K,
    _source: false,
    query: { bool: { must: { lookalike: { vector } }, filter } },
  });

export async function precision(
  stage: Stage,
  vectors: number[][],
  filter: Filter,
): Promise<object> {
  const precisions: number[] = [];
  let [probed, fullPages] = [0, 0];
  for (const vector of vectors) {
    const { text, plan } = await stage.through(
      "POST",
      `/${INDEX}/_search`,
      clauseSearch(vector, filter.queries),
    );
    const ids = idsIn(text);
    precisions.push(judge(filter.passing, vector)(ids));
    if (plan === "probe") probed++;
    if (ids.length === Math.min(K, filter.passing.length)) fullPages++;
  }
  return {
    filter: filter.name,
    "precision@100": Number(mean(precisions).toFixed(4)),
    "used tokens": `${probed}/${vectors.length}`,
    "full pages": `${fullPages}/${vectors.length}`,
  };
}
