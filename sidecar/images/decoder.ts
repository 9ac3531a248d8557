import sharp from "sharp";
import { LookalikeError, messageOf } from "../errors.ts";
import { photoFormat } from "./formats.ts";
import { centredOnWhite, type Picture } from "./picture.ts";

const TIMEOUT_SECONDS = 20;

/** The first frame, upright and in sRGB. */
export async function decodeImage(
  bytes: Buffer,
  options: { size: number; maxPixels: number },
): Promise<Picture> {
  const { size, maxPixels } = options;
  const format = photoFormat(bytes);
  try {
    // Mere warnings pass: many photos that browsers show have stray bytes or odd metadata.
    const { data, info } = await sharp(bytes, {
      limitInputPixels: maxPixels,
      failOn: "error",
      autoOrient: true,
    })
      .resize(size, size, { fit: "inside" })
      .toColourspace("srgb")
      .timeout({ seconds: TIMEOUT_SECONDS })
      .raw()
      .toBuffer({ resolveWithObject: true });
    return centredOnWhite(data, info, size);
  } catch (error) {
    throw decodingFailure(error, format, maxPixels);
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
