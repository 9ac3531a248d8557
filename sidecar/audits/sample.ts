/** Reads an index's vectors, in order or as seeded random samples. */
import { type Page, pagesInOrder } from "../cluster/point-in-time.ts";
import { inRandomOrder } from "../cluster/random-order.ts";
import { type DocValues, vectorFields, vectorIn } from "../profiles/dialect.ts";
import { hasAnyVector } from "../search/knn.ts";
import { searchIn } from "../search/neighbours.ts";
import type { Snapshot } from "./snapshot.ts";

/** Parsing a page holds up the proxy for about 10 ms. */
const VALUES_A_PAGE = 150_000;
const WANTED = ["_id", "_routing", "_seq_no", "sort", "fields"]
  .map((key) => `hits.hits.${key}`)
  .join();

export interface Sampled {
  id: string;
  seqNo: number;
  /** Of one of its images. */
  vector: Float32Array;
}

interface Hit {
  _id: string;
  _seq_no: number;
  sort: number[];
  fields: DocValues;
}

interface Product extends Omit<Sampled, "vector"> {
  /** By slot. */
  vectors: Map<string, number[]>;
}

/** The first `size` products of a search, by `sort` and then by sequence number. */
export async function* productPages(
  { index, scope, paced }: Snapshot,
  { query, sort }: { query: object; sort?: string[] },
  size: number,
): AsyncGenerator<Product[]> {
  const { layout, slots } = index;
  const { space } = layout;
  const docvalue_fields = slots.flatMap((slot) => vectorFields(space, slot));
  const pageSize = Math.min(2_000, Math.ceil(VALUES_A_PAGE / space.dims / slots.length));
  async function search(page: Page): Promise<Hit[]> {
    const body = { query, ...page, seq_no_primary_term: true, docvalue_fields };
    const { value } = await paced(() => searchIn<{ hits?: { hits: Hit[] } }>(scope, body, WANTED));
    return value.hits?.hits ?? [];
  }
  for await (const hits of pagesInOrder(search, { before: sort, pageSize, limit: size })) {
    const products = hits.map(({ _id: id, _seq_no: seqNo, fields }) => {
      const vectors = slots.flatMap((slot) => {
        const vector = vectorIn(fields, space, slot);
        return vector ? [[slot, vector] as const] : [];
      });
      return { id, seqNo, vectors: new Map(vectors) };
    });
    yield products.filter(({ vectors }) => vectors.size > 0);
  }
}

/** The seed names its purpose, so that an audit never draws what a plan or codebook was fitted to. */
export async function* sampleProducts(
  snapshot: Snapshot,
  size: number,
  seed: string,
): AsyncGenerator<Sampled> {
  const { layout, slots } = snapshot.index;
  const query = inRandomOrder({ bool: { filter: hasAnyVector(layout.space, slots) } }, seed);
  let taken = 0;
  for await (const page of productPages(snapshot, { query, sort: ["_score"] }, size)) {
    for (const { id, seqNo, vectors } of page) {
      yield {
        id,
        seqNo,
        vector: new Float32Array([...vectors.values()][taken++ % vectors.size] ?? []),
      };
    }
  }
}

/** Rows of `dims`, in one array for a child process. */
export async function sampleVectors(
  snapshot: Snapshot,
  wanted: number,
  seed: string,
  progress?: (done: number, total: number) => void,
): Promise<Float32Array> {
  const { dims } = snapshot.index.layout.space;
  const size = Math.min(wanted, snapshot.products);
  const values = new Float32Array(size * dims);
  let rows = 0;
  for await (const { vector } of sampleProducts(snapshot, size, seed)) {
    values.set(vector, rows++ * dims);
    progress?.(rows, size);
  }
  return values.subarray(0, rows * dims);
}
