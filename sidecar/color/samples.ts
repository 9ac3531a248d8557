import type { Picture } from "../images/picture.ts";
import { toOklab } from "./oklab.ts";

/** Single pixels on a grid of this side. Averaging them would make pink of red and white stripes. */
export const SIDE = 64;
export const SAMPLES = SIDE * SIDE;

export interface Samples {
  rgb: Uint8Array;
  lab: Float32Array;
  /** From 0 to 1. Zero in the padding around the photo. */
  opacity: Float32Array;
  /** The share of the photo itself that is transparent. */
  transparent: number;
}

export function samplesOf({ size, pixels, frame, alpha }: Picture): Samples {
  const rgb = new Uint8Array(SAMPLES * 3);
  const opacity = new Float32Array(SAMPLES);
  // A photo that is thinner than the grid's step still gets one line of samples.
  const linesIn = (start: number, length: number): number[] =>
    Array.from({ length: SIDE }, (_, at) => {
      const pixel = Math.floor(((at + 0.5) * size) / SIDE);
      if (at === SIDE / 2) return Math.min(pixel, start + length - 1);
      return pixel >= start && pixel < start + length ? pixel : -1;
    });
  const [columns, rows] = [linesIn(frame.left, frame.width), linesIn(frame.top, frame.height)];
  let [inFrame, opaque] = [0, 0];
  for (let at = 0; at < SAMPLES; at++) {
    const x = columns[at % SIDE] as number;
    const y = rows[(at / SIDE) | 0] as number;
    if (x < 0 || y < 0) continue;
    const pixel = y * size + x;
    for (let channel = 0; channel < 3; channel++)
      rgb[at * 3 + channel] = pixels[pixel * 3 + channel] as number;
    opacity[at] = alpha ? (alpha[pixel] as number) / 255 : 1;
    opaque += opacity[at] as number;
    inFrame++;
  }
  return { rgb, lab: toOklab(rgb), opacity, transparent: 1 - opaque / inFrame };
}
