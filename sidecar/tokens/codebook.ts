/**
 * Subvector tokens, after Mu, Zhao, Yang, Zhang and Yan (SIGIR eCom 2018). Departures: `m` need not
 * divide the dimensions, and a token is a number. A shop's own search over all fields (`q=*12*`)
 * would match text tokens.
 */
import { createHash } from "node:crypto";

/** Tokens of one codebook share their high bits; the low 24 say which position and centroid. */
export const MAX_CELLS = 2 ** 24;

const MAX_K = 2 ** 20;

export interface Codebook {
  /** From the centroids, so that two codebooks never share tokens. */
  id: number;
  dims: number;
  m: number;
  k: number;
  /** `k` rows of `dims`. The centroids of a position are that position's columns. */
  centroids: Float32Array;
}

export function createCodebook(shape: Omit<Codebook, "id">): Codebook {
  const { dims, m, k, centroids } = shape;
  if (
    m < 1 ||
    m > dims ||
    k < 1 ||
    k > MAX_K ||
    m * k > MAX_CELLS ||
    centroids.length !== k * dims
  ) {
    throw new RangeError(`no codebook has m=${m}, k=${k} and ${centroids.length} values`);
  }
  const digest = createHash("sha256").update(`${m},${k},`).update(centroids).digest();
  // 29 bits with the top one set: every token has 16 digits, and a double holds it exactly.
  return { id: 2 ** 28 + (digest.readUInt32BE() >>> 4), dims, m, k, centroids };
}

/** The first column of a position, and the one after its last. */
export function columnsOf({ dims, m }: Pick<Codebook, "dims" | "m">, position: number) {
  return {
    from: Math.floor((position * dims) / m),
    to: Math.floor(((position + 1) * dims) / m),
  } as const;
}

/** The token of cell `position * k + centroid` is this plus the cell. */
export const firstToken = (codebook: Codebook): number => codebook.id * MAX_CELLS;

/** Squared distances from one subvector to each centroid of its position. */
export function distancesTo(
  codebook: Omit<Codebook, "id">,
  vector: Float32Array,
  position: number,
): Float32Array {
  const { dims, k, centroids } = codebook;
  const { from, to } = columnsOf(codebook, position);
  const distances = new Float32Array(k);
  // Four centroids a pass keep four sums in flight, which is twice as fast as one.
  for (let centroid = 0; centroid < k; centroid += 4) {
    const rowA = centroid * dims;
    const rowB = Math.min(centroid + 1, k - 1) * dims;
    const rowC = Math.min(centroid + 2, k - 1) * dims;
    const rowD = Math.min(centroid + 3, k - 1) * dims;
    let [sumA, sumB, sumC, sumD] = [0, 0, 0, 0];
    for (let column = from; column < to; column++) {
      const value = vector[column] as number;
      const a = value - (centroids[rowA + column] as number);
      const b = value - (centroids[rowB + column] as number);
      const c = value - (centroids[rowC + column] as number);
      const d = value - (centroids[rowD + column] as number);
      sumA += a * a;
      sumB += b * b;
      sumC += c * c;
      sumD += d * d;
    }
    distances[rowA / dims] = sumA;
    distances[rowB / dims] = sumB;
    distances[rowC / dims] = sumC;
    distances[rowD / dims] = sumD;
  }
  return distances;
}

export function nearestCentroid(distances: Float32Array): number {
  let nearest = 0;
  for (let centroid = 1; centroid < distances.length; centroid++) {
    if ((distances[centroid] as number) < (distances[nearest] as number)) nearest = centroid;
  }
  return nearest;
}

/** One token a position. */
export function encode(codebook: Codebook, vector: Float32Array): number[] {
  return Array.from({ length: codebook.m }, (_, position) => {
    const centroid = nearestCentroid(distancesTo(codebook, vector, position));
    return firstToken(codebook) + position * codebook.k + centroid;
  });
}
