import { createHash } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import pLimit from "p-limit";
import type { Logger } from "pino";
import type { Embedding, ModelInfo, Priority } from "../embedding/embedder.ts";
import type { Embedders } from "../embedding/embedders.ts";
import { INPUT_SIZE } from "../embedding/model-info.ts";
import type { Monitor } from "../metrics/monitor.ts";
import { Timer } from "../metrics/timer.ts";
import type { Settings } from "../settings.ts";
import type { CachedImage, VectorCache } from "../store/vector-cache.ts";
import { type Crop, decodeImage } from "./decoder.ts";
import type { Download, FetchOptions, ImageFetcher, Validators } from "./fetcher.ts";
import { PAD_ON_WHITE, type Picture } from "./picture.ts";
import { inlineImage, isDataUrl } from "./references.ts";
import { UPLOADS_PATH, type Uploads } from "./uploads.ts";

const FOR_COLORS = { size: INPUT_SIZE, fit: PAD_ON_WHITE };
type Shape = typeof FOR_COLORS;

export interface Embedded extends Embedding {
  /** The whole photo on white, as color models know it, whatever part of it the model saw. */
  picture: Picture;
}

/** Its picture may take a second decoding, which a search does without. */
export interface Examined extends Embedding {
  withPicture(): Promise<Embedded>;
}

/** Profiles share no results, or a writer to one would get the vectors of another's withdrawn images. */
export interface ImageKey {
  profile: string;
  model: ModelInfo;
  url: string;
}

export const keyText = ({ profile, model, url }: ImageKey): string =>
  `${profile} ${model.id} ${url}`;

/** The steps from a URL to a vector, which queries and products each schedule their own way. */
export interface ImageWork {
  load(url: string, known?: Validators, timer?: Timer, options?: FetchOptions): Promise<Download>;
  embed(
    model: ModelInfo,
    bytes: Buffer,
    priority: Priority,
    crop?: Crop,
    timer?: Timer,
  ): Promise<Examined>;
  embedText(model: ModelInfo, text: string): Promise<Float32Array>;
  /** Whoever calls this must check that the asker may have it: see `Recipient`. */
  cached(image: ImageKey): CachedImage | undefined;
  remember(image: ImageKey, record: CachedImage): void;
  replaceHolders(images: ImageKey[], from: string, to: string): void;
}

interface Parts {
  fetcher: ImageFetcher;
  uploads: Uploads;
  embedders: Embedders;
  cache: VectorCache;
  limits: Settings["images"];
  monitor: Monitor;
  log: Logger;
}

export const digestOf = (content: Buffer | string): string =>
  createHash("sha256").update(content).digest().toString("base64url", 0, 15);

export function createImageWork({
  fetcher,
  uploads,
  embedders,
  cache,
  limits,
  monitor,
  log,
}: Parts): ImageWork {
  // Products get three of Node's four threads, so that a search's photo never queues behind them.
  const decodeTurns = { search: pLimit(Infinity), index: pLimit(2), background: pLimit(1) };
  const keyOf = (image: ImageKey): Buffer => createHash("sha256").update(keyText(image)).digest();

  /** A full disk must not cost a write or a search. */
  function usingCache<T>(use: () => T): T | undefined {
    try {
      return use();
    } catch (error) {
      log.warn({ err: error }, "the image cache is out of order");
      return undefined;
    }
  }

  return {
    async load(url, known, timer = new Timer(), options) {
      if (isDataUrl(url)) return { bytes: inlineImage(url, limits.maxBytes) };
      if (!url.startsWith(UPLOADS_PATH))
        return timer.during("fetch", fetcher.fetch(url, known, options));
      return { bytes: await timer.during("fetch", uploads.read(url.slice(UPLOADS_PATH.length))) };
    },
    async embed(model, bytes, priority, crop, timer = new Timer()) {
      function decode(shape: Shape): Promise<Picture> {
        const options = { ...shape, maxPixels: limits.maxPixels, crop };
        const decoding = () => timer.during("decode", decodeImage(bytes, options));
        return timer.during("queue", decodeTurns[priority](decoding));
      }
      const shape = { size: model.inputSize, fit: model.fit };
      const seen = await decode(shape);
      monitor.lookAtQueue();
      const running = embedders.of(model).embed(seen.pixels, priority);
      const { modelMs, ...embedding } = await timer.during("queue", running);
      timer.ended("embed", modelMs);
      const withPicture = async (): Promise<Embedded> => ({
        ...embedding,
        picture: isDeepStrictEqual(shape, FOR_COLORS) ? seen : await decode(FOR_COLORS),
      });
      return { ...embedding, withPicture };
    },
    embedText: (model, text) => embedders.of(model).embedText(text),
    cached: (image) => usingCache(() => cache.get(keyOf(image))),
    remember: (image, record) => usingCache(() => cache.set(keyOf(image), record)),
    replaceHolders: (images, from, to) =>
      usingCache(() => cache.replaceHolders(images.map(keyOf), from, to)),
  };
}
