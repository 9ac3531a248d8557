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

type Centroids = Omit<Codebook, "id">;

/** `k` distinct rows. The same seed gives the same ones. */
export function startingCentroids(vectors: Float32Array[], { m, k, seed }: Training): Centroids {
  const dims = vectors[0]?.length ?? 0;
  if (vectors.length < k) throw new RangeError(`k=${k} needs at least ${k} vectors`);
  const random = xoroshiro128plus(seed);
  const starts = new Set<number>();
  while (starts.size < k) starts.add(uniformInt(random, 0, vectors.length - 1));

  const centroids = new Float32Array(k * dims);
  for (const [centroid, row] of [...starts].entries()) {
    centroids.set(vectors[row] as Float32Array, centroid * dims);
  }
  return { dims, m, k, centroids };
}

/** `nearest` has each vector's centroid. Returns the vectors of each cell. */
export function moveToMeans(
  shape: Centroids,
  vectors: Float32Array[],
  position: number,
  nearest: ArrayLike<number>,
): Float32Array[][] {
  const cells = Array.from({ length: shape.k }, (): Float32Array[] => []);
  for (const [row, vector] of vectors.entries()) cells[nearest[row] as number]?.push(vector);
  const { from, to } = columnsOf(shape, position);
  for (const [centroid, cell] of cells.entries()) {
    for (let column = from; column < to && cell.length > 0; column++) {
      let sum = 0;
      for (const vector of cell) sum += vector[column] as number;
      shape.centroids[centroid * shape.dims + column] = sum / cell.length;
    }
  }
  return cells;
}

/** Lloyd's k-means at each position, with no runtime to load. For many vectors see `train-fast.ts`. */
export function trainCodebook(vectors: Float32Array[], training: Training): Codebook {
  const shape = startingCentroids(vectors, training);
  for (let round = 0; round < training.rounds; round++) {
    for (let position = 0; position < shape.m; position++) {
      const nearest = vectors.map((each) => nearestCentroid(distancesTo(shape, each, position)));
      moveToMeans(shape, vectors, position, nearest);
    }
  }
  return createCodebook(shape);
}
