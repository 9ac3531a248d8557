import { uniformInt } from "pure-rand/distribution/uniformInt";
import { xoroshiro128plus } from "pure-rand/generator/xoroshiro128plus";
import {
  type Codebook,
  columnsOf,
  createCodebook,
  distancesTo,
  nearestCentroid,
} from "./codebook.ts";

export interface Training {
  m: number;
  k: number;
  seed: number;
  rounds: number;
}

/** Lloyd's k-means at each position, from `k` distinct rows. The same seed gives the same result. */
export function trainCodebook(vectors: Float32Array[], training: Training): Codebook {
  const { m, k, seed, rounds } = training;
  const dims = vectors[0]?.length ?? 0;
  if (vectors.length < k) throw new RangeError(`k=${k} needs at least ${k} vectors`);
  const random = xoroshiro128plus(seed);
  const starts = new Set<number>();
  while (starts.size < k) starts.add(uniformInt(random, 0, vectors.length - 1));

  const shape = { dims, m, k, centroids: new Float32Array(k * dims) };
  for (const [centroid, row] of [...starts].entries()) {
    shape.centroids.set(vectors[row] as Float32Array, centroid * dims);
  }
  for (let round = 0; round < rounds; round++) {
    for (let position = 0; position < m; position++) moveToMeans(shape, vectors, position);
  }
  return createCodebook(shape);
}

function moveToMeans(shape: Omit<Codebook, "id">, vectors: Float32Array[], position: number): void {
  const cells = Array.from({ length: shape.k }, (): Float32Array[] => []);
  for (const vector of vectors) {
    cells[nearestCentroid(distancesTo(shape, vector, position))]?.push(vector);
  }
  const { from, to } = columnsOf(shape, position);
  for (const [centroid, cell] of cells.entries()) {
    for (let column = from; column < to && cell.length > 0; column++) {
      const sum = cell.reduce((total, vector) => total + (vector[column] as number), 0);
      shape.centroids[centroid * shape.dims + column] = sum / cell.length;
    }
  }
}
