/** Seeded random samples of an index. */
import { slotField } from "../profiles/stored-shape.ts";
import { hasAnyVector } from "../search/knn.ts";
import { searchIn } from "../search/neighbours.ts";
import type { Snapshot } from "./snapshot.ts";

/** Parsing a page holds up the proxy for about 10 ms. */
const VALUES_A_PAGE = 150_000;
const WANTED = ["_id", "_seq_no", "sort", "fields"].map((key) => `hits.hits.${key}`).join();

export interface Sampled {
  id: string;
  seqNo: number;
  /** Of one of its images. */
  vector: Float32Array;
}

interface Hit {
  _id: string;
  _seq_no: number;
  sort: unknown[];
  fields: Record<string, number[][]>;
}

/** The seed names its purpose, so that an audit never draws what a plan or codebook was fitted to. */
export async function* sampleProducts(
  { index, scope, paced }: Snapshot,
  size: number,
  seed: string,
): AsyncGenerator<Sampled> {
  const { space } = index.layout;
  const random = { random_score: { seed, field: "_seq_no" }, boost_mode: "replace" };
  const search = {
    query: { function_score: { query: hasAnyVector(space, index.slots), ...random } },
    sort: ["_score"],
    seq_no_primary_term: true,
    docvalue_fields: index.slots.map((slot) => slotField(space, slot, "vector")),
  };
  const pageSize = Math.min(2_000, Math.ceil(VALUES_A_PAGE / space.dims / index.slots.length));
  for (let taken = 0, after: unknown[] | undefined; taken < size; ) {
    const body = { ...search, size: Math.min(pageSize, size - taken), search_after: after };
    const { value } = await paced(() => searchIn<{ hits?: { hits: Hit[] } }>(scope, body, WANTED));
    if (!value.hits) return;
    for (const { _id: id, _seq_no: seqNo, fields, sort } of value.hits.hits) {
      const vectors = Object.values(fields).flat();
      after = sort;
      yield { id, seqNo, vector: new Float32Array(vectors[taken++ % vectors.length] ?? []) };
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
