import type { Product } from "../../sidecar/color/find-product.ts";
import { squaredDistance, toOklab } from "../../sidecar/color/oklab.ts";
import { paletteOf } from "../../sidecar/color/palette.ts";

const PLAIN_SHARE = 0.85;
/** In OKLab. */
const SPREAD = 0.012;

/**
 * A plain product as a drawing, a swatch or a retouched photo would show it: with no folds and no
 * shadows. The data sets have none of those, and a model that has seen none is unsure of them.
 */
export function flattened(product: Product): Product | undefined {
  const [main] = paletteOf(product);
  if (!main || main.share < PLAIN_SHARE) return undefined;
  const { lab } = product.samples;
  const byLightness = [...product.weights.keys()].sort(
    (a, b) => (lab[a * 3] as number) - (lab[b * 3] as number),
  );
  // Folds only darken, so the cloth's own color is above the median.
  let darker = 0;
  const lit = byLightness.find((at) => {
    darker += product.weights[at] as number;
    return darker >= 0.6;
  }) as number;
  const [, a = 0, b = 0] = toOklab(Buffer.from(main.hex.slice(1), "hex"));
  const own = [lab[lit * 3] as number, a, b];
  const weights = product.weights.map(
    (weight, at) => weight * Math.exp(-squaredDistance(lab, at, own) / (2 * SPREAD ** 2)),
  );
  const total = weights.reduce((sum, weight) => sum + weight);
  return total > 0.01
    ? { ...product, weights: weights.map((weight) => weight / total) }
    : undefined;
}

/** As bright as a white product that is cut out or overexposed. In the data sets only backdrops are. */
export function bleached(product: Product): Product {
  const { samples, weights } = product;
  const lightness = weights.reduce(
    (sum, weight, at) => sum + weight * (samples.lab[at * 3] as number),
    0,
  );
  const lab = samples.lab.map((value, at) => (at % 3 === 0 ? value / lightness : value / 2));
  return { ...product, samples: { ...samples, lab } };
}
