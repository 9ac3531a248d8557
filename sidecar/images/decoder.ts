import sharp, { type Sharp } from "sharp";
import { LookalikeError, messageOf } from "../errors.ts";
import { photoFormat } from "./formats.ts";
import { centredOnWhite, type Picture } from "./picture.ts";

const TIMEOUT_SECONDS = 20;

/** Fractions of the upright photo. */
export type Crop = Record<"left" | "top" | "width" | "height", number>;

/** Rounds both edges, so that crops which meet share no pixel and miss none. */
function span(start: number, extent: number, pixels: number): [number, number] {
  const first = Math.min(Math.round(start * pixels), pixels - 1);
  const end = Math.min(Math.round((start + extent) * pixels), pixels);
  return [first, Math.max(1, end - first)];
}

async function cropped(image: Sharp, crop: Crop): Promise<Sharp> {
  const upright = (await image.metadata()).autoOrient;
  if (crop.width < 1 / upright.width || crop.height < 1 / upright.height) {
    const reason = `[crop] is less than one pixel across in this ${upright.width} x ${upright.height} photo`;
    throw new LookalikeError("invalid_request", reason);
  }
  const [left, width] = span(crop.left, crop.width, upright.width);
  const [top, height] = span(crop.top, crop.height, upright.height);
  // Extracting turns off shrink-on-load, which would change the pixels of a whole photo.
  const whole = width === upright.width && height === upright.height;
  return whole ? image : image.extract({ left, top, width, height });
}

/** The first frame, upright and in sRGB. */
export async function decodeImage(
  bytes: Buffer,
  options: { size: number; maxPixels: number; crop?: Crop },
): Promise<Picture> {
  const { size, maxPixels, crop } = options;
  const format = photoFormat(bytes);
  try {
    // Mere warnings pass: many photos that browsers show have stray bytes or odd metadata.
    const image = sharp(bytes, { limitInputPixels: maxPixels, failOn: "error", autoOrient: true });
    const { data, info } = await (crop ? await cropped(image, crop) : image)
      .resize(size, size, { fit: "inside" })
      .toColourspace("srgb")
      .timeout({ seconds: TIMEOUT_SECONDS })
      .raw()
      .toBuffer({ resolveWithObject: true });
    return centredOnWhite(data, info, size);
  } catch (error) {
    throw error instanceof LookalikeError ? error : decodingFailure(error, format, maxPixels);
  }
}

/** libvips shares one error buffer between threads, so its words stay out of stored messages. */
function decodingFailure(cause: unknown, format: string, maxPixels: number): LookalikeError {
  const detail = messageOf(cause);
  if (detail.includes("exceeds pixel limit")) {
    return new LookalikeError(
      "image_too_large",
      `The image has more than ${maxPixels / 1e6} megapixels (LOOKALIKE_MAX_IMAGE_MEGAPIXELS)`,
    );
  }
  if (detail.startsWith("timeout")) {
    return new LookalikeError(
      "image_timeout",
      `The ${format} image took more than ${TIMEOUT_SECONDS} s to decode`,
    );
  }
  return new LookalikeError("image_unreadable", `The ${format} image is truncated or damaged`, {
    cause,
  });
}
