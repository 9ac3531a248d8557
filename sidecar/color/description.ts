/** What a document keeps of a photo's colors, so that its tag can be worked out again without it. */
import { type Product, TRAITS } from "./find-product.ts";
import { addSample, BINS } from "./histogram.ts";
import { SAMPLES } from "./samples.ts";

export const DESCRIPTION_LENGTH = BINS + TRAITS;

/**
 * In base64. A byte for each bin: the square root of its share, which gives small patches of color
 * a voice. Then a signed byte for each trait, where there are any.
 */
export function describeColors({ samples: { lab }, weights, traits = [] }: Product): string {
  const bins = new Float32Array(BINS);
  for (let at = 0; at < SAMPLES; at++) {
    if (weights[at]) addSample(bins, lab, at, weights[at] as number);
  }
  const bytes = Buffer.alloc(BINS + traits.length);
  for (let bin = 0; bin < BINS; bin++)
    bytes[bin] = Math.round(255 * Math.sqrt(bins[bin] as number));
  for (const [at, trait] of traits.entries()) bytes[BINS + at] = Math.round(127 * trait);
  return bytes.toString("base64");
}

/** The roots of the shares, then the traits. Those that it lacks are zero. */
export function descriptionValues(description: string): Float32Array {
  const bytes = Buffer.from(description, "base64");
  const values = new Float32Array(DESCRIPTION_LENGTH);
  for (let at = 0; at < Math.min(bytes.length, DESCRIPTION_LENGTH); at++) {
    values[at] = at < BINS ? (bytes[at] as number) / 255 : bytes.readInt8(at) / 127;
  }
  return values;
}
