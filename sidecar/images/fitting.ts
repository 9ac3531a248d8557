import sharp, { type Sharp } from "sharp";
import { LookalikeError } from "../errors.ts";
import { enlargedSquare, type Raster } from "./enlarge.ts";
import { centredOnWhite, type Fit, PAD_ON_WHITE, type Picture } from "./picture.ts";

export const TIMEOUT_SECONDS = 20;

export function tooManyPixels(maxPixels: number): LookalikeError {
  const reason = `The image has more than ${maxPixels / 1e6} megapixels (LOOKALIKE_MAX_IMAGE_MEGAPIXELS)`;
  return new LookalikeError("image_too_large", reason);
}

export function tooSlowToDecode(format: string): LookalikeError {
  const reason = `The ${format} image took more than ${TIMEOUT_SECONDS} s to decode`;
  // It is the clock's time, and decoders yield to all else on a busy machine.
  return new LookalikeError("image_timeout", reason, { passing: true });
}

/** Fractions of the upright photo. */
export type Crop = Record<"left" | "top" | "width" | "height", number>;

type Size = Record<"width" | "height", number>;

/** Rounds both edges, so that crops which meet share no pixel and miss none. */
function span(start: number, extent: number, pixels: number): [number, number] {
  const first = Math.min(Math.round(start * pixels), pixels - 1);
  const end = Math.min(Math.round((start + extent) * pixels), pixels);
  return [first, Math.max(1, end - first)];
}

/** Gives the size of what is left. */
function cutOut(image: Sharp, upright: Size, crop: Crop): Size {
  if (crop.width < 1 / upright.width || crop.height < 1 / upright.height) {
    const reason = `[crop] is less than one pixel across in this ${upright.width} x ${upright.height} photo`;
    throw new LookalikeError("invalid_request", reason);
  }
  const [left, width] = span(crop.left, crop.width, upright.width);
  const [top, height] = span(crop.top, crop.height, upright.height);
  // Extracting turns off shrink-on-load, which would change the pixels of a whole photo.
  const whole = width === upright.width && height === upright.height;
  if (!whole) image.extract({ left, top, width, height });
  return { width, height };
}

/** Rounds down, as the `transformers` library does, so that a model sees what it was trained on. */
function scaledSize(photo: Size, size: number, { mode, shortestSide = size }: Fit): Size {
  const scaled = (side: number) =>
    mode === "crop"
      ? Math.floor((side * shortestSide) / Math.min(photo.width, photo.height))
      : size;
  return { width: scaled(photo.width), height: scaled(photo.height) };
}

async function rasterOf(image: Sharp): Promise<Raster> {
  const { data, info } = await image
    .toColourspace("srgb")
    .timeout({ seconds: TIMEOUT_SECONDS })
    .raw()
    .toBuffer({ resolveWithObject: true });
  return { ...info, data };
}

async function fitted(image: Sharp, size: number, fit: Fit, crop?: Crop): Promise<Raster> {
  const { mode, kernel } = fit;
  const padded = () => rasterOf(image.resize(size, size, { fit: "inside", kernel }));
  if (mode === "pad" && !crop) return padded();
  const { autoOrient: upright, hasAlpha } = await image.metadata();
  const photo = crop ? cutOut(image, upright, crop) : upright;
  if (mode === "pad") return padded();

  const scaled = scaledSize(photo, size, fit);
  const [width, height] = [
    Math.min(photo.width, scaled.width),
    Math.min(photo.height, scaled.height),
  ];
  const grows = width < scaled.width || height < scaled.height;
  // Transparency and very long strips stay with libvips, which premultiplies and works off this thread.
  if (grows && !hasAlpha && width * height <= 4 * size * size) {
    const shrunk = await rasterOf(image.resize(width, height, { fit: "fill", kernel }));
    return enlargedSquare(shrunk, scaled, size, kernel);
  }
  const [left, top] = [(scaled.width - size) >> 1, (scaled.height - size) >> 1];
  const whole = image.resize(scaled.width, scaled.height, { fit: "fill", kernel });
  return rasterOf(whole.extract({ left, top, width: size, height: size }));
}

export interface Wanted {
  size: number;
  maxPixels: number;
  crop?: Crop;
  fit?: Fit;
}

/** For the formats that sharp reads. */
export async function fitPhoto(bytes: Uint8Array, wanted: Wanted): Promise<Picture> {
  const { size, maxPixels, crop, fit = PAD_ON_WHITE } = wanted;
  // Mere warnings pass: many photos that browsers show have stray bytes or odd metadata.
  const image = sharp(bytes, { limitInputPixels: maxPixels, failOn: "error", autoOrient: true });
  const raster = await fitted(image, size, fit, crop);
  return centredOnWhite(raster.data, raster, size);
}
