import { createHash } from "node:crypto";
import { LRUCache } from "lru-cache";
import pLimit from "p-limit";
import type { Logger } from "pino";
import type { Embedder, Priority } from "../embedding/embedder.ts";
import { LookalikeError } from "../errors.ts";
import type { Settings } from "../settings.ts";
import type { VectorCache } from "../store/vector-cache.ts";
import { decodeImage } from "./decoder.ts";
import type { ImageFetcher } from "./fetcher.ts";
import { inlineImage, isDataUrl, withinLimit } from "./references.ts";
import { UPLOADS_PATH, type Uploads } from "./uploads.ts";

/** Enough to keep the model busy while some hosts are slow; it also bounds the bytes in memory. */
const PRODUCT_IMAGES_IN_FLIGHT = 48;
/** Half of Node's thread pool, so that a search's photo never queues behind products. */
const PRODUCT_DECODES_IN_FLIGHT = 2;
const QUERY_IMAGES_IN_FLIGHT = 256;
/** Long enough to page through the results. */
const QUERY_LIFE_MS = 5 * 60_000;

/** From an image to its vector: cache, fetch, decode, embed. */
export interface ImageVectors {
  ofProduct(url: string): Promise<Float32Array>;
  /** Goes ahead of products, and leaves nothing on disk. */
  ofQuery(image: { url: string } | { base64: string } | { bytes: Buffer }): Promise<Float32Array>;
}

interface Parts {
  fetcher: ImageFetcher;
  uploads: Uploads;
  embedder: Embedder;
  cache: VectorCache;
  limits: Settings["images"];
  log: Logger;
}

export function createImageVectors(parts: Parts): ImageVectors {
  const { fetcher, uploads, embedder, cache, limits, log } = parts;
  const productTurn = pLimit(PRODUCT_IMAGES_IN_FLIGHT);
  const decodeTurn = pLimit(PRODUCT_DECODES_IN_FLIGHT);
  const products = new Map<string, Promise<Float32Array>>();
  const queries = new LRUCache<string, Promise<Float32Array>>({ max: 2_000, ttl: QUERY_LIFE_MS });
  let queriesInFlight = 0;

  const keyOf = (content: string | Buffer): Buffer =>
    createHash("sha256")
      .update(`${embedder.model.id} ${typeof content} `)
      .update(content)
      .digest();

  async function load(url: string): Promise<Buffer> {
    if (isDataUrl(url)) return inlineImage(url, limits.maxBytes);
    if (url.startsWith(UPLOADS_PATH)) return uploads.read(url.slice(UPLOADS_PATH.length));
    return fetcher.fetch(url);
  }

  async function embed(bytes: Buffer, priority: Priority): Promise<Float32Array> {
    const decode = (): Promise<Uint8Array> =>
      decodeImage(bytes, { size: embedder.model.inputSize, maxPixels: limits.maxPixels });
    return embedder.embed(await (priority === "search" ? decode() : decodeTurn(decode)), priority);
  }

  /** A full disk must not cost a write or a search. */
  function usingCache<T>(use: () => T): T | undefined {
    try {
      return use();
    } catch (error) {
      log.warn({ err: error }, "the image cache is out of order");
      return undefined;
    }
  }

  async function ofProduct(url: string): Promise<Float32Array> {
    const key = keyOf(url);
    const known = products.get(url) ?? usingCache(() => cache.get(key));
    if (known) return known;
    const pending = productTurn(async () => {
      const vector = await embed(await load(url), "index");
      usingCache(() => cache.set(key, vector));
      return vector;
    }).finally(() => products.delete(url));
    products.set(url, pending);
    return pending;
  }

  async function ofQuery(image: Parameters<ImageVectors["ofQuery"]>[0]): Promise<Float32Array> {
    let content: string | Buffer;
    if ("url" in image) content = image.url;
    else if ("base64" in image) content = inlineImage(image.base64, limits.maxBytes);
    else content = withinLimit(image.bytes, limits.maxBytes);
    const key = keyOf(content);
    const name = key.toString("base64");
    const known = queries.get(name) ?? usingCache(() => cache.get(key));
    if (known) return known;
    if (queriesInFlight >= QUERY_IMAGES_IN_FLIGHT) {
      throw new LookalikeError("overloaded", `${queriesInFlight} query images are already waiting`);
    }
    const bytes = typeof content === "string" ? load(content) : Promise.resolve(content);
    const pending = bytes.then((loaded) => embed(loaded, "search"));
    queries.set(name, pending);
    queriesInFlight++;
    try {
      return await pending;
    } catch (error) {
      queries.delete(name);
      throw error;
    } finally {
      queriesInFlight--;
    }
  }

  return { ofProduct, ofQuery };
}
