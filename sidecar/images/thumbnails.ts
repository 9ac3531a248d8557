import { LRUCache } from "lru-cache";
import pLimit from "p-limit";
import sharp from "sharp";
import { LookalikeError } from "../errors.ts";
import { decodeImage } from "./decoder.ts";
import { digestOf, type ImageWork } from "./image-work.ts";

const KEPT_BYTES = 32 * 1024 * 1024;
/** A host may put another photo under the same URL. */
const KEPT_MS = 10 * 60_000;
const AT_ONCE = 8;
const MAX_WAITING = 256;

/** A WebP that fits a square of `size`. It is encoded anew, so nothing but pixels reaches a browser. */
export type Thumbnails = (url: string, size: number) => Promise<Buffer>;

export function createThumbnails(load: ImageWork["load"], maxPixels: number): Thumbnails {
  const turns = pLimit(AT_ONCE);
  // One decode at a time leaves Node's other threads to searches and writes.
  const decodeTurns = pLimit(1);

  async function make(url: string, size: number): Promise<Buffer> {
    const { bytes } = await load(url, undefined, undefined, { forAdmin: true });
    const { pixels, frame } = await decodeTurns(decodeImage, bytes as Buffer, { size, maxPixels });
    const raw = { width: size, height: size, channels: 3 } as const;
    return sharp(pixels, { raw }).extract(frame).webp({ effort: 2 }).toBuffer();
  }

  const kept = new LRUCache<string, Buffer, [url: string, size: number]>({
    maxSize: KEPT_BYTES,
    sizeCalculation: ({ length }) => length,
    ttl: KEPT_MS,
    ignoreFetchAbort: true,
    fetchMethod(_key, _stale, { context }) {
      if (turns.pendingCount < MAX_WAITING) return turns(make, ...context);
      throw new LookalikeError("overloaded", `${MAX_WAITING} thumbnails are already waiting`);
    },
  });
  return (url, size) => kept.forceFetch(`${size} ${digestOf(url)}`, { context: [url, size] });
}
