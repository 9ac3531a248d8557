/** Which codebooks and probes are worth trying. */
import type { Shape } from "./codebook.ts";

/** 80 MB of floats, which a training child holds too. */
const MAX_SAMPLED_VALUES = 20_000_000;
const VECTORS_A_CENTROID = 100;
/** With fewer, a centroid is little more than one of them. */
export const MIN_VECTORS_A_CENTROID = 4;
const PUBLISHED_K = 256;
const WIDENING = 1.4;
const NARROWEST_SHARE = 0.002;
/** Reading more postings than this many for each image cannot beat a scan. */
const MAX_POSTINGS = 4;

export const largestSample = (dims: number): number => Math.floor(MAX_SAMPLED_VALUES / dims);

export const trainingSample = ({ dims, k }: Shape): number =>
  Math.max(MIN_VECTORS_A_CENTROID * k, Math.min(VECTORS_A_CENTROID * k, largestSample(dims)));

/** A power of two near three times the root of the count, which balances cells against their size. */
export function defaultK(images: number, dims: number, m: number): number {
  const wanted = m === 1 ? 3 * Math.sqrt(images) : PUBLISHED_K;
  const trainable = Math.min(images, largestSample(dims)) / (4 * MIN_VECTORS_A_CENTROID);
  return (
    2 ** Math.max(1, Math.min(Math.round(Math.log2(wanted)), Math.floor(Math.log2(trainable))))
  );
}

/** The shares of the images that each position's probes may hold, from one cell's worth up. */
export function sharesToTry({ m, k }: Pick<Shape, "m" | "k">, widest: number): number[] {
  const shares: number[] = [];
  const last = Math.min(widest, Math.max(MAX_POSTINGS / m, 1 / k));
  for (let share = Math.max(NARROWEST_SHARE, 0.5 / k); share <= last; share *= WIDENING) {
    shares.push(Number(share.toPrecision(2)));
  }
  return shares;
}

export const thresholdsToTry = (m: number): number[] =>
  [1, 2, 3, 4, 6, 8, 12].filter((t) => t <= m);
