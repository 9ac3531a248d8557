/** The products, and the searches with their right answers. */
import { quickJson } from "../../sidecar/profiles/quick-json.ts";
import { trainCodebook } from "../../sidecar/tokens/train.ts";
import { roundedVector } from "../../sidecar/tokens/vectors.ts";
import { spread } from "../data-set.ts";
import type { Product } from "../precision/data.ts";
import { nearestAmong } from "../precision/nearest.ts";
import { idsIn, judge, K } from "../truth.ts";

export const BULK = 500;
const GROUPS = 10;
const SPLIT_SAMPLE = 1_000;

/** A tenth of the products share an aisle, and a hundredth a shelf. Both go with their looks. */
export type Shelved = Product & { aisle: number; shelf: number };

export interface Search {
  vector: Float32Array;
  filter?: object;
  precisionOf(reply: string): number;
}

export interface Workload {
  name: string;
  searches: Search[];
  /** No two searches have the same filter, so they must not be sent over and over. */
  fresh?: boolean;
}

export const vectorJson = (vector: Float32Array): string => quickJson(roundedVector(vector));

/** Equal slices along the line between the two main clusters. */
function slicesOf(products: Shelved[]): Shelved[][] {
  const sample = spread(products, SPLIT_SAMPLE).map(({ vector }) => vector);
  const { centroids, dims } = trainCodebook(sample, { m: 1, k: 2, seed: 1, rounds: 5 });
  const line = centroids
    .slice(0, dims)
    .map((value, at) => value - (centroids[dims + at] as number));
  const placed = products.map((product) => {
    let place = 0;
    for (let at = 0; at < dims; at++)
      place += (product.vector[at] as number) * (line[at] as number);
    return { product, place };
  });
  const inLine = placed.sort((a, b) => a.place - b.place).map(({ product }) => product);
  const edge = (slice: number): number => Math.round((slice * inLine.length) / GROUPS);
  return Array.from({ length: GROUPS }, (_, slice) => inLine.slice(edge(slice), edge(slice + 1)));
}

export function shelve(products: Product[]): Shelved[] {
  const shelved = products.map((product) => ({ ...product, aisle: 0, shelf: 0 }));
  for (const [aisle, inAisle] of slicesOf(shelved).entries()) {
    for (const [place, onShelf] of slicesOf(inAisle).entries())
      for (const product of onShelf)
        Object.assign(product, { aisle, shelf: GROUPS * aisle + place });
  }
  return shelved;
}

/** Made beforehand, so that the client takes no time from the engine. */
export function bulksOf(products: Shelved[], size = BULK, extra: string[] = []): Buffer[] {
  return Array.from({ length: Math.ceil(products.length / size) }, (_, bulk) => {
    const lines = products.slice(bulk * size, (bulk + 1) * size).map((product, at) => {
      const { id, lot, aisle, shelf, vector } = product;
      const fields = `"lot":${lot},"aisle":${aisle},"shelf":${shelf},${extra[bulk * size + at] ?? ""}`;
      return `{"index":{"_id":"${id}"}}\n{${fields}"embedding":${vectorJson(vector)}}\n`;
    });
    return Buffer.from(lines.join(""));
  });
}

/** A filter keeps the products whose field is between two bounds, which may depend on the query. */
type Bounds = (query: Shelved) => ["lot" | "aisle" | "shelf", number, number];

const FILTERS: Record<string, Bounds | undefined> = {
  "no filter": undefined,
  "10%, random": () => ["lot", 0, 9],
  "10%, correlated": ({ aisle }) => ["aisle", aisle, aisle],
  "1%, random": () => ["lot", 0, 0],
  "1%, correlated": ({ shelf }) => ["shelf", shelf, shelf],
};

async function searchesUnder(products: Shelved[], queries: Shelved[], boundsOf?: Bounds) {
  const searches: Search[] = [];
  const keys = queries.map((query) => `${boundsOf?.(query)}`);
  for (const key of new Set(keys)) {
    const own = queries.filter((_, at) => keys[at] === key);
    const [field, gte = 0, lte = 0] = boundsOf?.(own[0] as Shelved) ?? [];
    const kept = products.filter((each) => !field || (each[field] >= gte && each[field] <= lte));
    // Twice as many, so that the judge, in float64, sees the ties.
    for (const [at, shortlist] of (await nearestAmong(kept, own, 2 * K)).entries()) {
      const query = own[at] as Shelved;
      const precisionOf = judge(shortlist, query.vector);
      searches[queries.indexOf(query)] = {
        vector: query.vector,
        filter: field && { range: { [field]: { gte, lte } } },
        precisionOf: (reply) => precisionOf(idsIn(reply)),
      };
    }
  }
  return searches;
}

/** The first has no filter. */
export async function workloadsOf(products: Shelved[], queries: Shelved[]): Promise<Workload[]> {
  const workloads: Workload[] = [];
  for (const [name, boundsOf] of Object.entries(FILTERS))
    workloads.push({ name, searches: await searchesUnder(products, queries, boundsOf) });
  // The same products by other words, which neither a cache nor the sidecar's counts know.
  const searches = (workloads[1] as Workload).searches.map((search, at) => ({
    ...search,
    filter: { range: { lot: { gte: -1 - at, lte: 9 } } },
  }));
  return [...workloads, { name: "10%, a new filter each", searches, fresh: true }];
}
