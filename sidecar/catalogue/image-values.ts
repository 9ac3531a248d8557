import { resolve } from "node:path";

export const IMAGE_EXTENSION = String.raw`\.(?:jpe?g|jfif|png|webp|avif|gif|tiff?|bmp|hei[cf]|jxl)`;

// CDN URLs hold commas (`w_200,h_200`) and file names hold spaces, so a separator
// counts only before another URL, or between two names of image files.
const SEPARATOR = String.raw`[\s,;|]+`;
const BEFORE_URL = `${SEPARATOR}(?=(?:https?:)?//)`;
const BETWEEN_FILES = `(?<=${IMAGE_EXTENSION})${SEPARATOR}(?=(?:(?!//).)*${IMAGE_EXTENSION})`;
const AT_LINE_END = String.raw`\s*\n\s*|${SEPARATOR}$`;
const BETWEEN_IMAGES = new RegExp([BEFORE_URL, BETWEEN_FILES, AT_LINE_END].join("|"), "i");

/** The images in one spreadsheet cell, which may be written as a list in JSON or Python. */
export function splitImages(cell: string): string[] {
  const list = /^\[\s*(?:["'](.*)["']\s*)?\]$/s.exec(cell);
  const images = list ? (list[1] ?? "").split(/["']\s*,\s*["']/) : cell.split(BETWEEN_IMAGES);
  return images.filter(Boolean);
}

/** The file that a value names, or undefined for a URL or an image that the sidecar has stored. */
export function localPathOf(value: string, folder: string): string | undefined {
  if (/^\s*(https?:\/\/|data:|\/\/|\/_lookalike\/)/i.test(value)) return undefined;
  return resolve(folder, value.trim().replaceAll("\\", "/"));
}
