import type { MagickFormat } from "@imagemagick/magick-wasm";
import { LookalikeError } from "../errors.ts";

const SNIFFED_BYTES = 512;

interface PhotoFormat {
  name: string;
  start: RegExp;
  /** ImageMagick's name for it, where sharp cannot read it. */
  coder?: MagickFormat;
}

const PHOTO_FORMATS: PhotoFormat[] = [
  { name: "JPEG", start: /^\xff\xd8\xff/ },
  { name: "PNG", start: /^\x89PNG\r\n/ },
  { name: "WebP", start: /^RIFF.{4}WEBP/s },
  { name: "AVIF", start: /^\0.{3}ftypavis/s, coder: "AVIF" },
  { name: "AVIF", start: /^\0.{3}ftyp(.{4}){0,8}avif/s },
  { name: "HEIC", start: /^\0.{3}ftyp(hei[cmsx]|hev[cx]|m[is]f1)/s, coder: "HEIC" },
  { name: "GIF", start: /^GIF8[79]a/ },
  { name: "TIFF", start: /^(II[*+]\0|MM\0[*+])/ },
  // The last four bytes are the length of its header.
  { name: "BMP", start: /^BM.{12}.\0{3}/s, coder: "BMP" },
  { name: "JXL", start: /^(\xff\n|.{4}JXL )/s, coder: "JXL" },
];

/** What turns up in place of a photo. The first match names it. */
const OTHER_CONTENT = {
  empty: /^$/,
  "a video": /^.{4}ftyp/s,
  "a PDF document": /^%PDF/,
  "an HTML page": /<(!doctype html|html|head|body)[\s>]/i,
  "an SVG drawing": /<(!doctype )?svg[\s>]/i,
  "an XML document": /^\s*<\?xml/,
  "JSON text": /^\s*(\{\s*"|\[\s*[{"])/,
};

/**
 * Names the format from the first bytes, or throws. Only these formats reach a decoder: sharp's other
 * loaders (SVG above all) can be blocked only for the whole process.
 */
export function formatOf(bytes: Buffer): PhotoFormat {
  const first = bytes.toString("latin1", 0, SNIFFED_BYTES);
  const format = PHOTO_FORMATS.find(({ start }) => start.test(first));
  if (format) return format;
  const [found = "not in a known image format"] =
    Object.entries(OTHER_CONTENT).find(([, pattern]) => pattern.test(first)) ?? [];
  const readable = [...new Set(PHOTO_FORMATS.map(({ name }) => name))].join(", ");
  throw new LookalikeError("image_unreadable", `The file is ${found}; expected one of ${readable}`);
}
