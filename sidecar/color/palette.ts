import { touchesBackdrop } from "./backdrop.ts";
import type { Product } from "./find-product.ts";
import { squaredDistance } from "./oklab.ts";
import { SAMPLES } from "./samples.ts";

const MAX_COLORS = 5;
const MIN_SHARE = 0.03;
const MIN_INNER_SHARE = 0.2;
const ROUNDS = 3;
/** Samples with less than this share of the mean weight are not worth visiting. */
const NEGLIGIBLE = 0.05;
/** Folds and shadows change lightness and little else, so it counts for less. */
const LIGHTNESS = 0.5;
/** Colors nearer than this are one. */
const DISTINCT = 0.09;

export interface Swatch {
  hex: string;
  share: number;
}

/** A tag can bear a little backdrop, and a palette cannot. All stays when that is most of the product. */
function withoutBackdrop({ weights, backdrop }: Product): Float32Array {
  const inner = weights.map((weight, at) => (touchesBackdrop(backdrop, at) ? 0 : weight));
  const total = inner.reduce((sum, weight) => sum + weight);
  return total >= MIN_INNER_SHARE ? inner.map((weight) => weight / total) : weights;
}

/** Up to five colors of the product, largest first, by weighted k-means from well-separated starts. */
export function paletteOf(product: Product): Swatch[] {
  const { lab: plainLab, rgb } = product.samples;
  const weights = withoutBackdrop(product);
  const lab = plainLab.slice();
  const points: number[] = [];
  for (let at = 0; at < SAMPLES; at++) {
    lab[at * 3] = (lab[at * 3] as number) * LIGHTNESS;
    if ((weights[at] as number) > NEGLIGIBLE / SAMPLES) points.push(at);
  }

  /** Each cluster's weight, and its mean in OKLab and then in RGB. A point near no centre starts a cluster. */
  function cluster(
    centres: ArrayLike<number>[],
    reach: number,
  ): { weight: number; mean: Float64Array }[] {
    const sums = centres.map(() => new Float64Array(7));
    for (const at of points) {
      let [nearest, least] = [centres.length, reach ** 2];
      for (let centre = 0; centre < centres.length; centre++) {
        const distance = squaredDistance(lab, at, centres[centre] as ArrayLike<number>);
        if (distance < least) {
          nearest = centre;
          least = distance;
        }
      }
      if (nearest === centres.length) {
        centres.push(lab.subarray(at * 3, at * 3 + 3));
        sums.push(new Float64Array(7));
      }
      const sum = sums[nearest] as Float64Array;
      const weight = weights[at] as number;
      for (let axis = 0; axis < 3; axis++) {
        sum[axis] = (sum[axis] as number) + weight * (lab[at * 3 + axis] as number);
        sum[axis + 3] = (sum[axis + 3] as number) + weight * (rgb[at * 3 + axis] as number);
      }
      sum[6] = (sum[6] as number) + weight;
    }
    return sums
      .map((sum) => ({
        weight: sum[6] as number,
        mean: sum.map((value) => value / (sum[6] as number)),
      }))
      .filter(({ weight }) => weight > 0)
      .sort((a, b) => b.weight - a.weight);
  }

  let clusters = cluster([], DISTINCT);
  for (let round = 0; round < ROUNDS; round++) {
    const centres: Float32Array[] = [];
    for (const { weight, mean } of clusters) {
      const isNew = centres.every((centre) => squaredDistance(centre, 0, mean) > DISTINCT ** 2);
      if (centres.length === 0 || (isNew && weight >= MIN_SHARE))
        centres.push(new Float32Array(mean.subarray(0, 3)));
    }
    clusters = cluster(centres.slice(0, MAX_COLORS), Infinity);
  }
  const kept = clusters.filter(({ weight }) => weight >= MIN_SHARE);
  const total = kept.reduce((sum, { weight }) => sum + weight, 0);
  return kept.map(({ weight, mean }) => ({
    hex: `#${Buffer.from(Array.from(mean.subarray(3, 6), Math.round)).toString("hex")}`,
    share: Math.round((1000 * weight) / total) / 1000,
  }));
}
