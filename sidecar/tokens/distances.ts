/** Finds the nearest centroid of many vectors by one matrix product. Only child processes load it. */
import { Tensor } from "onnxruntime-node";
import { type Codebook, columnsOf } from "./codebook.ts";
import { integer, openSmallGraph } from "./small-graph.ts";
import { rowsOf } from "./vectors.ts";

/** The products of one batch stay within a few megabytes. */
const PRODUCTS_A_BATCH = 2 ** 20;

export type NearestCentroids = (
  codebook: Omit<Codebook, "id">,
  vectors: Float32Array[],
  position: number,
) => Promise<Uint32Array>;

/** The nearest centroid c to x has the greatest x·c - c·c / 2. */
const INPUTS = ["rows", "centroids", "offsets"];
const GRAPH = [
  { opType: "Gemm", input: INPUTS, output: ["scores"], attribute: [integer("transB", 1)] },
  { opType: "ArgMax", input: ["scores"], output: ["nearest"], attribute: [integer("axis", 1)] },
];

function columns(rows: Float32Array[], { from, to }: { from: number; to: number }): Float32Array {
  const values = new Float32Array(rows.length * (to - from));
  let at = 0;
  for (const row of rows) {
    for (let column = from; column < to; column++) values[at++] = row[column] as number;
  }
  return values;
}

export async function openNearestCentroids(): Promise<NearestCentroids> {
  // One thread, which leaves the other cores to searches.
  const session = await openSmallGraph(GRAPH, INPUTS, 1);
  return async (codebook, vectors, position) => {
    const span = columnsOf(codebook, position);
    const width = span.to - span.from;
    const own = columns(rowsOf(codebook.centroids, codebook.dims), span);
    const halves = Float32Array.from(rowsOf(own, width), (centroid) =>
      centroid.reduce((sum, value) => sum - (value * value) / 2, 0),
    );
    const fixed = { centroids: new Tensor(own, [codebook.k, width]), offsets: new Tensor(halves) };
    const found = new Uint32Array(vectors.length);
    const size = Math.ceil(PRODUCTS_A_BATCH / Math.max(codebook.k, width));
    for (let from = 0; from < vectors.length; from += size) {
      const batch = vectors.slice(from, from + size);
      const rows = new Tensor(columns(batch, span), [batch.length, width]);
      const { nearest } = await session.run({ rows, ...fixed });
      found.set(Array.from(nearest?.data as BigInt64Array, Number), from);
    }
    return found;
  };
}
