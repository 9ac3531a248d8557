/** Decides how much each part of a photo counts towards the product's color. */
import type { Picture } from "../images/picture.ts";
import { backdropOf, isSwatch } from "./backdrop.ts";
import { SAMPLES, type Samples, SIDE, samplesOf } from "./samples.ts";

/** Not zero, because the flood takes a white shirt with the white paper behind it. */
export const BACKDROP_WEIGHT = { withPatches: 0.1, without: 0.005 };
/** The chance that a patch is the product is raised to this, which silences the doubtful ones. */
export const SHARPNESS = 3;
/** Without patches the product is taken to be in the middle. In halves of the square's side. */
const SPREAD = 0.35;

/** The patch head gives the log odds that a patch shows the product's main color, then this many numbers. */
export const TRAITS = 16;
export const PATCH_OUTPUTS = 1 + TRAITS;

export interface Product {
  samples: Samples;
  backdrop: Uint8Array;
  /** For each sample. They sum to 1, or to 0 when the whole photo is transparent. */
  weights: Float32Array;
  /** What the embedding model sees in it, from -1 to 1, such as that a beige is a white in warm light. */
  traits?: number[];
}

export const NEAR_THE_MIDDLE = Float32Array.from({ length: SAMPLES }, (_, at) => {
  const [x, y] = [at % SIDE, Math.floor(at / SIDE)].map((line) => (2 * line + 1) / SIDE - 1) as [
    number,
    number,
  ];
  return Math.exp(-(x * x + y * y) / (2 * SPREAD ** 2));
});

/** Which of a square grid's patches a sample lies in. */
export const patchOf = (at: number, side: number): number =>
  (((((at / SIDE) | 0) * side) / SIDE) | 0) * side + ((((at % SIDE) * side) / SIDE) | 0);

/** What the pixels alone say of each sample. */
export function plainWeights(
  samples: Samples,
  backdropWeight: number,
  backdrop = backdropOf(samples),
): Float32Array {
  const weights = samples.opacity.slice();
  for (let at = 0; at < SAMPLES; at++) {
    if (backdrop[at]) weights[at] = (weights[at] as number) * backdropWeight;
  }
  return weights;
}

/** `patches` tell the shirt from the jeans under it, and a dress from the carpet. */
export const findProduct = (picture: Picture, patches?: Float32Array): Product =>
  productIn(samplesOf(picture), patches);

export function productIn(samples: Samples, patches?: Float32Array): Product {
  const backdrop = backdropOf(samples);
  const side = Math.sqrt((patches?.length ?? 0) / PATCH_OUTPUTS);
  const weights = isSwatch(samples, backdrop)
    ? Float32Array.from(backdrop)
    : focusedWeights(samples, backdrop, side, patches);
  let total = 0;
  for (let at = 0; at < SAMPLES; at++) total += weights[at] as number;
  for (let at = 0; at < SAMPLES && total > 0; at++) weights[at] = (weights[at] as number) / total;
  return { samples, backdrop, weights, traits: patches && traitsOf(patches, weights, side) };
}

function focusedWeights(
  samples: Samples,
  backdrop: Uint8Array,
  side: number,
  patches?: Float32Array,
): Float32Array {
  const weights = plainWeights(
    samples,
    BACKDROP_WEIGHT[patches ? "withPatches" : "without"],
    backdrop,
  );
  const byPatch = Float64Array.from(
    { length: side * side },
    (_, patch) =>
      (1 + Math.exp(-(patches?.[patch * PATCH_OUTPUTS] as number))) ** -SHARPNESS + 1e-12,
  );
  for (let at = 0; at < SAMPLES; at++) {
    const focus = patches ? byPatch[patchOf(at, side)] : NEAR_THE_MIDDLE[at];
    weights[at] = (weights[at] as number) * (focus as number);
  }
  return weights;
}

function traitsOf(patches: Float32Array, weights: Float32Array, side: number): number[] {
  const shares = new Float32Array(side * side);
  for (let at = 0; at < SAMPLES; at++) {
    const patch = patchOf(at, side);
    shares[patch] = (shares[patch] as number) + (weights[at] as number);
  }
  return Array.from({ length: TRAITS }, (_, trait) => {
    let mean = 0;
    for (let patch = 0; patch < shares.length; patch++) {
      mean += (shares[patch] as number) * (patches[patch * PATCH_OUTPUTS + 1 + trait] as number);
    }
    return Math.tanh(mean);
  });
}
