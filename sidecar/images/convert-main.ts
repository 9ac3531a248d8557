// The entry of the processes that decode with ImageMagick.

import { readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import {
  CompressionMethod,
  ImageMagick,
  initializeImageMagick,
  MagickFormat,
  MagickImageInfo,
  MagickReadSettings,
} from "@imagemagick/magick-wasm";
import { serveParent } from "../child-process.ts";
import { type ErrorCode, LookalikeError, messageOf } from "../errors.ts";
import { fitPhoto, tooManyPixels, type Wanted } from "./fitting.ts";
import type { Picture } from "./picture.ts";

export interface Conversion {
  bytes: Uint8Array;
  coder: MagickFormat;
  wanted: Wanted;
}
export type Converted = Picture | { reason: string; code: ErrorCode | false; trapped: boolean };

serveParent();
const wasm = createRequire(import.meta.url).resolve("@imagemagick/magick-wasm/magick.wasm");
await initializeImageMagick(await readFile(wasm));

/** A TIFF carries the color profile and the transparency on to sharp. */
function asTiff({ bytes, coder, wanted }: Conversion): Uint8Array {
  // Naming the coder keeps the bytes from all of ImageMagick's others.
  const settings = new MagickReadSettings({ format: coder, frameIndex: 0, frameCount: 1 });
  const { width, height } = MagickImageInfo.create(bytes, settings);
  if (width * height > wanted.maxPixels) throw tooManyPixels(wanted.maxPixels);
  return ImageMagick.read(bytes, settings, (image) => {
    image.depth = 8;
    image.settings.compression = CompressionMethod.NoCompression;
    return image.write(MagickFormat.Tiff, (tiff) => tiff.slice());
  });
}

export default async function convert(conversion: Conversion): Promise<Converted> {
  try {
    return await fitPhoto(asTiff(conversion), conversion.wanted);
  } catch (error) {
    const trapped = error instanceof Error && error.name === "RuntimeError";
    return {
      reason: messageOf(error),
      code: error instanceof LookalikeError && error.code,
      trapped,
    };
  }
}
