import { type Codebook, distancesTo, nearestCentroid } from "./codebook.ts";

export interface Balance {
  /** How many times fuller an image's cell is than if all cells were equal. 1 is perfect. */
  imbalance: number;
  empty_share: number;
  largest_share: number;
}

export function balanceOf({ m, k }: Codebook, imagesInCell: Uint32Array): Balance | undefined {
  let [tokens, squares, empty, largest] = [0, 0, 0, 0];
  for (const count of imagesInCell) {
    tokens += count;
    squares += count ** 2;
    empty += Number(count === 0);
    largest = Math.max(largest, count);
  }
  if (tokens === 0) return undefined;
  return {
    imbalance: (m * k * squares) / tokens ** 2,
    empty_share: empty / (m * k),
    largest_share: (m * largest) / tokens,
  };
}

/** The squared distance from a vector to what its tokens stand for. */
export function quantisationError(codebook: Codebook, vector: Float32Array): number {
  let error = 0;
  for (let position = 0; position < codebook.m; position++) {
    const distances = distancesTo(codebook, vector, position);
    error += distances[nearestCentroid(distances)] as number;
  }
  return error;
}
