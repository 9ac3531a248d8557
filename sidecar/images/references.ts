import { createHash } from "node:crypto";
import { LookalikeError } from "../errors.ts";
import { UPLOADS_PATH } from "./uploads.ts";

export const isDataUrl = (text: string): boolean => /^data:/i.test(text);

/** The URL that a field's value stands for. A value that is already complete skips the template. */
export function imageUrl(text: string, template: string | undefined): string {
  const value = text.trim();
  const complete = /^(https?:)?\/\//i.test(value) || value.startsWith(UPLOADS_PATH);
  if (!template || complete || isDataUrl(value)) return value;
  const [before = "", ...after] = template.split("{value}");
  if (before.includes("?"))
    return [before, ...after].join(encodeURIComponent(value.toWellFormed()));
  const path = before.endsWith("/") ? value.replace(/^\//, "") : value;
  return [before, ...after].join(path.replaceAll("#", "%23"));
}

/** 63 bits of the URL's hash, as a number's text: a search over all fields does not match those. */
export function fingerprint(url: string): string {
  return `${createHash("sha256").update(url).digest().readBigUInt64BE() >> 1n}`;
}

/** A small number for the URL's host. Images that need no host share 0. */
export function hostKey(url: string): number {
  const host = /^(?:https?:)?\/\/([^/?#]*)/i.exec(url)?.[1];
  return host ? createHash("sha256").update(host.toLowerCase()).digest().readUIntBE(0, 6) : 0;
}

/** The bytes in base64 text or a base64 data URL. */
export function inlineImage(text: string, maxBytes: number): Buffer {
  const base64 = isDataUrl(text) ? text.slice(text.indexOf(",") + 1) : text;
  if (/[^\w+/=\s-]/.test(base64)) {
    throw new LookalikeError(
      "image_unreadable",
      "the image is neither base64 nor a base64 data URL",
    );
  }
  return withinLimit(Buffer.from(base64, "base64"), maxBytes);
}

export function withinLimit(bytes: Buffer, maxBytes: number): Buffer {
  if (bytes.length <= maxBytes) return bytes;
  const reason = `the image has ${bytes.length} bytes, over the limit of ${maxBytes} (LOOKALIKE_MAX_IMAGE_MB)`;
  throw new LookalikeError("image_too_large", reason);
}
