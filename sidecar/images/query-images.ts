import { LRUCache } from "lru-cache";
import type { ModelInfo } from "../embedding/embedder.ts";
import { LookalikeError } from "../errors.ts";
import type { Monitor } from "../metrics/monitor.ts";
import { Timer } from "../metrics/timer.ts";
import type { ImageRecord } from "../store/vector-cache.ts";
import type { Crop } from "./decoder.ts";
import {
  digestOf,
  type Embedded,
  type Examined,
  type ImageKey,
  type ImageWork,
} from "./image-work.ts";
import { summaryOf } from "./product-images.ts";
import { inlineImage, withinLimit } from "./references.ts";

const IN_FLIGHT = 256;
const BYTES_IN_FLIGHT = 256 * 2 ** 20;
/** Long enough to page through the results. */
const LIFE_MS = 5 * 60_000;

/** A product that has the image at some URL. */
export interface Sighting {
  profile: string;
  /** What it holds of the picture. A product can name a URL that it never got a picture from. */
  colors?: string;
}

/** The caller whom a query's photo is for. */
export interface Asker {
  identity(): string;
  /** Only among the products that they can read. */
  seesIn(url: string): Promise<Sighting | undefined>;
}

type Inline = { base64: string } | { bytes: Buffer };
/** `keyed` says that a profile's template, and not the caller, wrote the URL's query string. */
type Linked = { url: string; profile: string; keyed?: boolean };
/** Without an asker it is for the sidecar's own work. */
export type QueryImage = (Linked | Inline) & { model: ModelInfo; crop?: Crop; asker?: Asker };

/**
 * Set when the image may come from a profile's cache, or with a store's credentials. Any other
 * is fetched as a stranger would fetch it, so that it tells nothing of hidden products.
 */
async function asProductImage(image: QueryImage): Promise<(ImageKey & Sighting) | undefined> {
  if (!("url" in image)) return undefined;
  const { asker, model, url } = image;
  const seen = asker ? await asker.seesIn(url) : { profile: image.profile };
  if (seen) return { ...seen, model, url };
  if (!image.keyed) return undefined;
  const reason =
    "no product that the caller can read has this image, and the profile's url_template, which may hold a key, serves only those: give a whole URL";
  throw new LookalikeError("not_found", reason);
}

/** A quick answer would tell one caller what another has searched for. */
const ownerOf = (asker: Asker | undefined): string => (asker ? digestOf(asker.identity()) : "");

/** A shopper's photo goes ahead of products, and leaves nothing on disk. */
export interface QueryImages {
  vector(image: QueryImage, timer?: Timer): Promise<Float32Array>;
  /** With its colors, as a product would store them. */
  look(image: QueryImage, timer?: Timer): Promise<ImageRecord>;
  /** With its pixels, which no cache keeps. */
  embedded(image: QueryImage, timer?: Timer): Promise<Embedded>;
  text(model: ModelInfo, words: string, timer?: Timer, asker?: Asker): Promise<Float32Array>;
}

export function createQueryImages(
  work: ImageWork,
  maxBytes: number,
  monitor: Monitor,
): QueryImages {
  const recent = new LRUCache<string, Promise<unknown>>({ max: 2_000, ttl: LIFE_MS });
  const inFlight = { images: 0, bytes: 0 };
  const room = Math.max(BYTES_IN_FLIGHT, maxBytes);

  const inline = (image: Inline): Buffer =>
    "bytes" in image ? withinLimit(image.bytes, maxBytes) : inlineImage(image.base64, maxBytes);

  /** Gives `run` one of the places in the queue, and a way to claim memory. */
  async function admitted<Result>(
    run: (claim: (bytes: number) => void) => Promise<Result>,
  ): Promise<Result> {
    if (inFlight.images >= IN_FLIGHT)
      throw new LookalikeError("overloaded", `${IN_FLIGHT} query images are already waiting`);
    let claimed = 0;
    function claim(bytes: number): void {
      if (inFlight.bytes + bytes > room) {
        const reason = `${Math.round(room / 2 ** 20)} MB of query images are already waiting`;
        throw new LookalikeError("overloaded", reason);
      }
      inFlight.bytes += bytes;
      claimed += bytes;
    }
    inFlight.images++;
    try {
      return await run(claim);
    } finally {
      inFlight.images--;
      inFlight.bytes -= claimed;
    }
  }

  const examine = (image: QueryImage, product?: ImageKey, timer?: Timer): Promise<Examined> =>
    admitted(async (claim) => {
      try {
        let streamed = 0;
        const onBytes = (count: number): void => {
          claim(count);
          streamed += count;
        };
        const options = { profile: product?.profile, anonymous: !product, onBytes };
        const bytes =
          "url" in image
            ? ((await work.load(image.url, undefined, timer, options)).bytes as Buffer)
            : inline(image);
        claim(bytes.length - streamed);
        const result = await work.embed(image.model, bytes, "search", image.crop, timer);
        monitor.images("query", "embedded");
        return result;
      } catch (error) {
        monitor.imageFailed("query", error);
        throw error;
      }
    });

  function kept<Result>(key: string, pending: Promise<Result>): Promise<Result> {
    recent.set(key, pending);
    pending.catch(() => recent.delete(key));
    return pending;
  }

  /** Makes a reader that examines each photo once. `name` keeps its results from another's. */
  const cachedReader =
    <Result>(
      name: string,
      ofRecord: (record: ImageRecord) => Result,
      ofExamined: (examined: Examined) => Result | Promise<Result>,
    ) =>
    async (given: QueryImage, timer = new Timer()): Promise<Result> => {
      const { model, crop } = given;
      const image = "url" in given ? given : { model, bytes: inline(given), crop };
      async function read(product?: ImageKey & Sighting): Promise<Result> {
        // The products' cache knows only whole photos.
        const record = product && !crop && work.cached(product);
        // The cache may have it from another index, which the caller has no right to.
        if (!record || (given.asker && record.colors !== product.colors))
          return ofExamined(await examine(image, product, timer));
        monitor.images("query", "cached");
        return ofRecord(record);
      }
      const photo = "url" in image ? `url ${digestOf(image.url)}` : digestOf(image.bytes);
      const cut = [crop?.left, crop?.top, crop?.width, crop?.height];
      const key = [name, ownerOf(given.asker), model.id, photo, ...cut].join();
      let known = recent.get(key) as Promise<Result> | undefined;
      // Outside the work that searches share, since it is cancelled with this one's request.
      const product = known ? undefined : await asProductImage(image);
      known ??= recent.get(key) as Promise<Result> | undefined;
      if (!known) return kept(key, read(product));
      monitor.images("query", "cached");
      // Another search may still be working on it.
      return timer.during("queue", known);
    };

  const vectorOf = ({ vector }: { vector: Float32Array }): Float32Array => vector;
  return {
    vector: cachedReader("vector", vectorOf, vectorOf),
    look: cachedReader(
      "look",
      (record) => record,
      ({ withPicture }) => withPicture().then(summaryOf),
    ),
    embedded: async (image, timer) =>
      (await examine(image, await asProductImage(image), timer)).withPicture(),
    text(model, words, timer = new Timer(), asker) {
      const key = `${ownerOf(asker)} ${model.id} text ${digestOf(words)}`;
      const known = recent.get(key) as Promise<Float32Array> | undefined;
      return timer.during(
        "embed",
        known ??
          kept(
            key,
            admitted(() => work.embedText(model, words)),
          ),
      );
    },
  };
}
