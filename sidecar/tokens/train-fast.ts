import { isDeepStrictEqual } from "node:util";
import { type Codebook, columnsOf, createCodebook } from "./codebook.ts";
import { nearestCentroids } from "./distances.ts";
import { moveToMeans, startingCentroids, type Training } from "./train.ts";

/** Repeated photos give equal starts, whose cells would stay empty. Each takes part of a full one. */
function refillEmpty(shape: Omit<Codebook, "id">, position: number, cells: Float32Array[][]): void {
  const { from, to } = columnsOf(shape, position);
  // A cell of copies cannot be parted.
  const isMixed = (cell: Float32Array[]): boolean =>
    !isDeepStrictEqual(cell[0]?.subarray(from, to), cell.at(-1)?.subarray(from, to));
  const fullest = cells.filter(isMixed).sort((a, b) => b.length - a.length);
  for (const [centroid, { length }] of cells.entries()) {
    const donor = length === 0 ? fullest.shift()?.at(-1) : undefined;
    if (donor) shape.centroids.set(donor.subarray(from, to), centroid * shape.dims + from);
  }
}

/** Lloyd's k-means at each position, on matrix products. */
export async function trainFast(
  vectors: Float32Array[],
  training: Training,
  onRound?: (done: number) => Promise<void>,
): Promise<Codebook> {
  const shape = startingCentroids(vectors, training);
  for (let round = 1; round <= training.rounds; round++) {
    // A copy, since the centroids move.
    for (const [position, nearest] of (await nearestCentroids({ ...shape }, vectors)).entries()) {
      const cells = moveToMeans(shape, vectors, position, nearest);
      if (round < training.rounds) refillEmpty(shape, position, cells);
    }
    await onRound?.(round);
  }
  return createCodebook(shape);
}
