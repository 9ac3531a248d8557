/** No data set says where its products are. But the part of a photo that has its label's color usually is one. */
import { NEAR_THE_MIDDLE, patchOf, plainWeights } from "../../sidecar/color/find-product.ts";
import { addSample, BINS } from "../../sidecar/color/histogram.ts";
import { SAMPLES, type Samples } from "../../sidecar/color/samples.ts";
import { PATCHES, PATCHES_A_SIDE, type Studied } from "./features.ts";
import { NAMES } from "./labelled-photos.ts";

const sum = (values: Float32Array): number => values.reduce((total, value) => total + value, 0);

/** Adds a histogram for each patch to `into`, which has `PATCHES * BINS` numbers. */
export function addPatchHistograms(
  into: Float32Array,
  samples: Samples,
  backdropWeight: number,
): void {
  const weights = plainWeights(samples, backdropWeight);
  const rows = Array.from({ length: PATCHES }, (_, patch) =>
    into.subarray(patch * BINS, (patch + 1) * BINS),
  );
  for (let at = 0; at < SAMPLES; at++) {
    if (weights[at])
      addSample(
        rows[patchOf(at, PATCHES_A_SIDE)] as Float32Array,
        samples.lab,
        at,
        weights[at] as number,
      );
  }
}

/** For each name and bin: how common the bin is under that name, against the name where it is commonest. */
function agreementTable(photos: Studied[]): Float32Array[] {
  const shares = NAMES.map(() => new Float32Array(BINS));
  for (const { samples, color } of photos) {
    const weights = plainWeights(samples, 0).map(
      (weight, at) => weight * (NEAR_THE_MIDDLE[at] as number) ** 2,
    );
    const total = sum(weights);
    const bins = shares[NAMES.indexOf(color)] as Float32Array;
    for (let at = 0; at < SAMPLES; at++) {
      if (weights[at]) addSample(bins, samples.lab, at, (weights[at] as number) / total);
    }
  }
  const totals = shares.map(sum);
  const likelihoods = shares.map((bins, name) =>
    bins.map((value) => value / (totals[name] as number)),
  );
  const highest = (bin: number): number =>
    Math.max(1e-9, ...likelihoods.map((bins) => bins[bin] as number));
  return likelihoods.map((bins) => bins.map((value, bin) => value / highest(bin)));
}

export interface PatchTargets {
  /** The share of each patch that is not backdrop and agrees with the label. */
  agreeing: Float32Array;
  /** The share of each patch that is not padding. */
  filled: Float32Array;
}

export function patchTargets(photos: Studied[]): Map<Studied, PatchTargets> {
  const table = agreementTable(photos);
  const histograms = new Float32Array(PATCHES * BINS);
  const samplesEach = SAMPLES / PATCHES;

  function targetsOf({ samples, color }: Studied): PatchTargets {
    const filled = new Float32Array(PATCHES);
    for (let at = 0; at < SAMPLES; at++) {
      const patch = patchOf(at, PATCHES_A_SIDE);
      filled[patch] = (filled[patch] as number) + (samples.opacity[at] as number) / samplesEach;
    }
    addPatchHistograms(histograms.fill(0), samples, 0);
    const agreement = table[NAMES.indexOf(color)] as Float32Array;
    const agreeing = filled.map((share, patch) => {
      let count = 0;
      for (let bin = 0; bin < BINS; bin++)
        count += (histograms[patch * BINS + bin] as number) * (agreement[bin] as number);
      return share && count / samplesEach / share;
    });
    return { agreeing, filled };
  }
  return new Map(photos.map((photo) => [photo, targetsOf(photo)]));
}
