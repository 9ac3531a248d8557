/**
 * Compares vectors with all of a codebook's centroids in one matrix product: the row (x, x·x, 1)
 * times the column (-2c, 1, c·c) is the squared distance from x to c.
 */
import type { InferenceSession, Tensor } from "onnxruntime-node";
import { type Codebook, columnsOf, distancesTo, firstToken } from "./codebook.ts";
import { openSmallGraph } from "./small-graph.ts";

/** A batch holds up the event loop for about a millisecond. */
const PRODUCTS_A_BATCH = 2 ** 18;
/** One row takes another kernel, which rounds differently and so might choose another token. */
const LEAST_BATCH = 2;

const GRAPH = [
  { opType: "MatMul", input: ["rows", "columns"], output: ["scores"] },
  { opType: "ArgMin", input: ["scores"], output: ["nearest"], attributes: { axis: 2 } },
];

/** Its centroids must not change once it has been used here. */
type Centroids = Omit<Codebook, "id">;
type Vectors = ArrayLike<number>[];

let runtime: Promise<{ session: InferenceSession; Tensor: typeof Tensor } | undefined> | undefined;
const matrices = new WeakMap<Centroids, Float32Array>();

async function openRuntime(): NonNullable<typeof runtime> {
  // One thread, which leaves the other cores to searches.
  const session = await openSmallGraph(GRAPH, ["rows", "columns"], 1);
  return { session, Tensor: (await import("onnxruntime-node")).Tensor };
}

/** A narrower position is padded with zeros. */
const widthOf = ({ dims, m }: Centroids): number => Math.ceil(dims / m) + 2;

function columnsFor(codebook: Centroids): Float32Array {
  const { dims, m, k, centroids } = codebook;
  const width = widthOf(codebook);
  const columns = new Float32Array(m * width * k);
  for (let position = 0; position < m; position++) {
    const { from, to } = columnsOf(codebook, position);
    for (let centroid = 0; centroid < k; centroid++) {
      const top = position * width * k + centroid;
      let square = 0;
      for (let column = from; column < to; column++) {
        const value = centroids[centroid * dims + column] as number;
        columns[top + (column - from) * k] = -2 * value;
        square += value * value;
      }
      columns[top + (width - 2) * k] = 1;
      columns[top + (width - 1) * k] = square;
    }
  }
  return columns;
}

function rowsFor(codebook: Centroids, vectors: Vectors, height: number): Float32Array {
  const width = widthOf(codebook);
  const rows = new Float32Array(codebook.m * height * width);
  for (let position = 0; position < codebook.m; position++) {
    const { from, to } = columnsOf(codebook, position);
    for (const [row, vector] of vectors.entries()) {
      const left = (position * height + row) * width;
      let square = 0;
      for (let column = from; column < to; column++) {
        const value = Math.fround(vector[column] as number);
        rows[left + column - from] = value;
        square += value * value;
      }
      rows[left + width - 2] = square;
      rows[left + width - 1] = 1;
    }
  }
  return rows;
}

/** Ten times slower. onnxruntime has no build for Alpine or Intel Macs, and that must not cost a write. */
function withoutRuntime(codebook: Centroids, vectors: Vectors, height: number) {
  const { m, k } = codebook;
  const [scores, nearest] = [new Float32Array(m * height * k), new Uint32Array(m * height)];
  for (let position = 0; position < m; position++) {
    for (const [row, vector] of vectors.entries()) {
      const distances = distancesTo(codebook, new Float32Array(vector), position);
      scores.set(distances, (position * height + row) * k);
      nearest[position * height + row] = distances.indexOf(Math.min(...distances));
    }
  }
  return { scores, nearest };
}

async function multiply(
  codebook: Centroids,
  vectors: Vectors,
  height: number,
  wanted: "scores" | "nearest",
): Promise<unknown> {
  runtime ??= openRuntime().catch(() => undefined);
  const opened = await runtime;
  if (!opened) return withoutRuntime(codebook, vectors, height)[wanted];
  const { session, Tensor } = opened;
  if (!matrices.has(codebook)) matrices.set(codebook, columnsFor(codebook));
  const [{ m, k }, width] = [codebook, widthOf(codebook)];
  const feeds = {
    rows: new Tensor(rowsFor(codebook, vectors, height), [m, height, width]),
    columns: new Tensor(matrices.get(codebook) as Float32Array, [m, width, k]),
  };
  return (await session.run(feeds, [wanted]))[wanted]?.data;
}

/** Squared, by cell. Rounding may leave one just under 0. */
export const distancesToCells = (codebook: Centroids, vector: Float32Array) =>
  multiply(codebook, [vector], 1, "scores") as Promise<Float32Array>;

/** For each position, each vector's nearest centroid. */
export async function nearestCentroids(
  codebook: Centroids,
  vectors: Vectors,
): Promise<Uint32Array[]> {
  const { dims, m, k } = codebook;
  const found = Array.from({ length: m }, () => new Uint32Array(vectors.length));
  const size = Math.ceil(PRODUCTS_A_BATCH / Math.max(m * k, dims));
  for (let from = 0; from < vectors.length; from += size) {
    const batch = vectors.slice(from, from + size);
    const height = Math.max(LEAST_BATCH, batch.length);
    const nearest = (await multiply(codebook, batch, height, "nearest")) as BigInt64Array;
    for (const [position, centroids] of found.entries()) {
      for (let row = 0; row < batch.length; row++)
        centroids[from + row] = Number(nearest[position * height + row]);
    }
  }
  return found;
}

/** For each vector, one token a position of each codebook. */
export async function encode(codebooks: Codebook[], vectors: Vectors): Promise<number[][]> {
  const tokens = vectors.map((): number[] => []);
  for (const codebook of codebooks) {
    for (const [position, centroids] of (await nearestCentroids(codebook, vectors)).entries()) {
      const first = firstToken(codebook) + position * codebook.k;
      for (const [row, centroid] of centroids.entries()) tokens[row]?.push(first + centroid);
    }
  }
  return tokens;
}
