import { LookalikeError } from "../errors.ts";

const SNIFFED_BYTES = 512;

const PHOTO_FORMATS = {
  JPEG: /^\xff\xd8\xff/,
  PNG: /^\x89PNG\r\n/,
  WebP: /^RIFF.{4}WEBP/s,
  AVIF: /^\0.{3}ftyp(?!avis)(.{4}){0,8}avif/s,
  GIF: /^GIF8[79]a/,
  TIFF: /^(II[*+]\0|MM\0[*+])/,
};

/** What turns up in place of a photo. The first match names it. */
const OTHER_CONTENT = {
  empty: /^$/,
  "an animated AVIF": /^.{4}ftypavis/s,
  "a HEIC image": /^.{4}ftyp(hei[cmsx]|hev[cx]|m[is]f1)/s,
  "a BMP image": /^BM.{4}\0{4}/s,
  "a JPEG XL image": /^(\xff\n|.{4}JXL )/s,
  "a video": /^.{4}ftyp/s,
  "a PDF document": /^%PDF/,
  "an HTML page": /<(!doctype html|html|head|body)[\s>]/i,
  "an SVG drawing": /<(!doctype )?svg[\s>]/i,
  "an XML document": /^\s*<\?xml/,
  "JSON text": /^\s*(\{\s*"|\[\s*[{"])/,
};

/**
 * Names the format from the first bytes, or throws. Only these formats reach sharp, whose other
 * loaders (SVG above all) can be blocked only for the whole process.
 */
export function photoFormat(bytes: Buffer): string {
  const start = bytes.toString("latin1", 0, SNIFFED_BYTES);
  const firstMatch = (patterns: Record<string, RegExp>) =>
    Object.entries(patterns).find(([, pattern]) => pattern.test(start))?.[0];
  const format = firstMatch(PHOTO_FORMATS);
  if (format) return format;
  const found = firstMatch(OTHER_CONTENT) ?? "not in a known image format";
  const readable = Object.keys(PHOTO_FORMATS).join(", ");
  throw new LookalikeError("image_unreadable", `The file is ${found}; expected one of ${readable}`);
}
