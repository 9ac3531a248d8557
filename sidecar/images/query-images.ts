import { LRUCache } from "lru-cache";
import { LookalikeError } from "../errors.ts";
import { digestOf, type ImageWork } from "./image-work.ts";
import { inlineImage, withinLimit } from "./references.ts";

const IN_FLIGHT = 256;
/** Long enough to page through the results. */
const LIFE_MS = 5 * 60_000;

/** The vector of a shopper's photo. It goes ahead of products, and leaves nothing on disk. */
export type QueryImages = (
  image: { url: string } | { base64: string } | { bytes: Buffer },
) => Promise<Float32Array>;

export function createQueryImages(work: ImageWork, maxBytes: number): QueryImages {
  const recent = new LRUCache<string, Promise<Float32Array>>({ max: 2_000, ttl: LIFE_MS });
  let inFlight = 0;

  async function once(key: string, load: () => Promise<Buffer>): Promise<Float32Array> {
    const known = recent.get(key);
    if (known) return known;
    if (inFlight >= IN_FLIGHT) {
      throw new LookalikeError("overloaded", `${inFlight} query images are already waiting`);
    }
    const pending = load().then((bytes) => work.embed(bytes, "search"));
    recent.set(key, pending);
    inFlight++;
    try {
      return await pending;
    } catch (error) {
      recent.delete(key);
      throw error;
    } finally {
      inFlight--;
    }
  }

  return async (image) => {
    if ("url" in image) {
      const load = async (): Promise<Buffer> => (await work.load(image.url)).bytes as Buffer;
      return work.cached(image.url)?.vector ?? once(`url ${digestOf(image.url)}`, load);
    }
    const bytes =
      "bytes" in image ? withinLimit(image.bytes, maxBytes) : inlineImage(image.base64, maxBytes);
    return once(digestOf(bytes), async () => bytes);
  };
}
