/**
 * The color tagger that Leboncoin described in 2020, for one photo: a central crop, more saturation,
 * k-means in RGB, and a vote of labelled neighbours. It does not say how much saturation, and its
 * labels came from titles; here they are the same labels that our model has.
 */
import sharp from "sharp";
import type { Guess } from "../../sidecar/color/model.ts";
import { distancesTo, nearestCentroid } from "../../sidecar/tokens/codebook.ts";
import { trainCodebook } from "../../sidecar/tokens/train.ts";

const SIDE = 256;
const SATURATION = 1.5;
const CLUSTERS = 4;
const PIXEL_STEP = 7;
const VOTERS = 9;
const MIN_VOTES = 6;
export const LABELS_A_NAME = 1_000;

export type Rgb = Float32Array;

/** The largest cluster. The published fifth cluster, the mean at 20%, can only matter with several photos. */
export async function dominantColor(file: string): Promise<Rgb> {
  const middle = { left: SIDE / 4, top: SIDE / 4, width: SIDE / 2, height: SIDE / 2 };
  const bytes = await sharp(file)
    .removeAlpha()
    .resize(SIDE, SIDE, { fit: "fill" })
    .extract(middle)
    .modulate({ saturation: SATURATION })
    .toColourspace("srgb")
    .raw()
    .toBuffer();
  const pixels = Array.from({ length: Math.floor(bytes.length / 3 / PIXEL_STEP) }, (_, at) =>
    Float32Array.from(bytes.subarray(at * PIXEL_STEP * 3, at * PIXEL_STEP * 3 + 3)),
  );
  const clusters = trainCodebook(pixels, { m: 1, k: CLUSTERS, seed: 1, rounds: 8 });
  const nearest = pixels.map((pixel) => nearestCentroid(distancesTo(clusters, pixel, 0)));
  const sizes = Array.from(
    { length: CLUSTERS },
    (_, cluster) => nearest.filter((each) => each === cluster).length,
  );
  const largest = sizes.indexOf(Math.max(...sizes));
  return clusters.centroids.slice(largest * 3, largest * 3 + 3);
}

/** Its confidence is the share of the votes. */
export function vote(labelled: { rgb: Rgb; color: string }[], rgb: Rgb): Guess {
  const distanceTo = (other: Rgb): number =>
    other.reduce((sum, value, at) => sum + (value - (rgb[at] as number)) ** 2, 0);
  const voters = labelled
    .map((each) => ({ color: each.color, distance: distanceTo(each.rgb) }))
    .sort((a, b) => a.distance - b.distance)
    .slice(0, VOTERS);
  const votes = voters.map(({ color }) => voters.filter((voter) => voter.color === color).length);
  const most = Math.max(...votes);
  return { name: voters[votes.indexOf(most)]?.color as string, confidence: most / VOTERS };
}

export const PUBLISHED_THRESHOLD = MIN_VOTES / VOTERS;
