import { drawGarment, garments } from "../../demo/garments.ts";
import { decodeImage } from "../../images/decoder.ts";
import type { ModelInfo } from "../model-info.ts";

const TRIAL_IMAGES = 6;
/** Lands on another shape, pattern and color each time. */
const STRIDE = 67;

/** Drawn garments, because low precision fails in other ways on noise than on photos. */
export function drawTrialImages({ inputSize: size, fit }: ModelInfo): Promise<Uint8Array[]> {
  const all = garments();
  return Promise.all(
    Array.from({ length: TRIAL_IMAGES }, async (_, at) => {
      const photo = await drawGarment(all[(at * STRIDE) % all.length] as (typeof all)[number]);
      return (await decodeImage(photo, { size, fit, maxPixels: 1e6 })).pixels;
    }),
  );
}
