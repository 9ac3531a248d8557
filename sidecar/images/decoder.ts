import { LookalikeError, messageOf } from "../errors.ts";
import { convertPhoto } from "./conversion.ts";
import { fitPhoto, tooManyPixels, tooSlowToDecode, type Wanted } from "./fitting.ts";
import { formatOf } from "./formats.ts";
import type { Picture } from "./picture.ts";

export type { Crop } from "./fitting.ts";

/** The first frame, upright and in sRGB. */
export async function decodeImage(bytes: Buffer, wanted: Wanted): Promise<Picture> {
  const { name, coder } = formatOf(bytes);
  try {
    return await (coder ? convertPhoto({ bytes, coder, wanted }) : fitPhoto(bytes, wanted));
  } catch (error) {
    throw error instanceof LookalikeError ? error : decodingFailure(error, name, wanted.maxPixels);
  }
}

/** libvips shares one error buffer between threads, so its words stay out of stored messages. */
function decodingFailure(cause: unknown, format: string, maxPixels: number): LookalikeError {
  const detail = messageOf(cause);
  if (detail.includes("exceeds pixel limit")) return tooManyPixels(maxPixels);
  if (detail.startsWith("timeout")) return tooSlowToDecode(format);
  return new LookalikeError("image_unreadable", `The ${format} image is truncated or damaged`, {
    cause,
  });
}
