/**
 * Subvector tokens, after Mu, Zhao, Yang, Zhang and Yan (SIGIR eCom 2018). Departures: `m` need not
 * divide the dimensions, and a token is a number. A shop's own search over all fields (`q=*12*`)
 * would match text tokens.
 */
import { createHash } from "node:crypto";
import { LookalikeError } from "../errors.ts";

/** Tokens of one codebook share their high bits; the low 24 say which position and centroid. */
const TOKENS_A_CODEBOOK = 2 ** 24;
/** The cells are counted in one aggregation, and this is the cluster's `search.max_buckets`. */
const MAX_CELLS = 65_536;
/** Every write compares its vector with all of them. */
const MAX_VALUES = 2 ** 23;

export interface Codebook {
  /** From the centroids, so that two codebooks never share tokens. */
  id: number;
  dims: number;
  m: number;
  k: number;
  /** `k` rows of `dims`. The centroids of a position are that position's columns. */
  centroids: Float32Array;
}

export type Shape = Pick<Codebook, "dims" | "m" | "k">;

export function checkShape({ dims, m, k }: Shape): void {
  const refuse = (problem: string): LookalikeError =>
    new LookalikeError("invalid_codebook", `no codebook has m=${m} and k=${k}: ${problem}`);
  if (m < 1 || k < 1) throw refuse("both must be at least 1");
  if (m > dims) throw refuse(`m is at most the vectors' ${dims} dimensions`);
  if (m * k > MAX_CELLS) throw refuse(`m times k is at most ${MAX_CELLS}`);
  if (k * dims > MAX_VALUES)
    throw refuse(`k is at most ${Math.floor(MAX_VALUES / dims)} for ${dims} dimensions`);
}

export function createCodebook(shape: Omit<Codebook, "id">): Codebook {
  const { dims, m, k, centroids } = shape;
  checkShape(shape);
  // Far beyond any mean of unit vectors, and small enough that no distance overflows.
  if (centroids.length !== k * dims || !centroids.every((value) => Math.abs(value) < 1e9)) {
    const reason = `[centroids] must be k times dims = ${k * dims} finite numbers, and has ${centroids.length} values`;
    throw new LookalikeError("invalid_codebook", reason);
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
export const firstToken = (codebook: Codebook): number => codebook.id * TOKENS_A_CODEBOOK;

/** An encoded image holds one token in this range. The other positions would only add postings. */
export const firstPosition = (codebook: Codebook): { gte: number; lt: number } => ({
  gte: firstToken(codebook),
  lt: firstToken(codebook) + codebook.k,
});

/** Squared distances from one subvector to each centroid of its position, with no runtime to load. */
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
