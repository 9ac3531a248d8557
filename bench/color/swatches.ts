import sharp from "sharp";
import { productIn } from "../../sidecar/color/find-product.ts";
import { paletteOf } from "../../sidecar/color/palette.ts";
import type { Studied } from "./features.ts";
import type { LabelledPhoto } from "./labelled-photos.ts";

const EACH_NAME = 60;
const VIVID = ["red", "purple", "blue", "green", "yellow", "orange"];

/** Files of one color, as shops keep for paint and cloth. Half of the hues are made as vivid as a screen allows. */
export function swatchesFrom(photos: Studied[]): LabelledPhoto[] {
  const taken = new Map<string, number>();
  const swatches: LabelledPhoto[] = [];
  for (const { samples, set, file, color, part } of photos) {
    const count = taken.get(color) ?? 0;
    const [main] = count < EACH_NAME ? paletteOf(productIn(samples)) : [];
    if (!main || main.share < 0.8) continue;
    taken.set(color, count + 1);
    const rgb = [...Buffer.from(main.hex.slice(1), "hex")];
    const [low, high] = [Math.min(...rgb), Math.max(...rgb)];
    const stretched = VIVID.includes(color) && count % 2 === 1 && high - low > 70;
    const [r = 0, g = 0, b = 0] = stretched
      ? rgb.map((value) => Math.round((255 * (value - low)) / (high - low)))
      : rgb;
    const create = {
      width: 60,
      height: 60 + 10 * (count % 3),
      channels: 3,
      background: { r, g, b },
    } as const;
    swatches.push({
      set,
      file,
      color,
      part,
      line: swatches.length,
      made: () => sharp({ create }).png().toBuffer(),
    });
  }
  return swatches;
}
