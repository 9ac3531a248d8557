import { LRUCache } from "lru-cache";
import pLimit from "p-limit";
import { describeColors } from "../color/description.ts";
import { findProduct } from "../color/find-product.ts";
import type { ModelInfo } from "../embedding/embedder.ts";
import { errorBody } from "../errors.ts";
import type { Monitor } from "../metrics/monitor.ts";
import { Timer } from "../metrics/timer.ts";
import type { ImageRecord } from "../store/vector-cache.ts";
import type { Download } from "./fetcher.ts";
import { namesIn, type Recipient, unconfirmed, withHolder } from "./holders.ts";
import { createHostTurns } from "./host-turns.ts";
import { digestOf, type Embedded, type ImageKey, type ImageWork, keyText } from "./image-work.ts";
import { hostKey } from "./references.ts";

/** For each priority. This many hosts can be slow at once, and it bounds the files in memory. */
const HOSTS_AT_ONCE = 16;

/** Files that wait for the model on standby, so that they are fetched once. */
const KEPT_FILES = { maxSize: 64 * 2 ** 20, ttl: 60_000, ttlAutopurge: true };

/** The model on standby has turns of its own, so that its pace holds up nothing else. */
type ProductPriority = "index" | "background" | "standby";

export interface ProductImage extends ImageKey {
  recipient: Recipient;
  /** What another index holds of it. That spares the model if the host still has the same file. */
  elsewhere?: ImageRecord;
  /** With it, the host is asked whether the file has changed. */
  known?: ImageRecord;
  /** The model on standby will ask for it next. */
  wantedAgain?: boolean;
}

/**
 * The images of one write or one page of a job. Gives undefined for an image that is not finished
 * when the batch's signal aborts.
 */
export type ImageBatch = (image: ProductImage) => Promise<ImageRecord | undefined>;

export interface ProductImages {
  cached: ImageWork["cached"];
  replaceHolders: ImageWork["replaceHolders"];
  /** After `signal`, images that have started still reach the cache, and the others never start. */
  batch(priority: ProductPriority, signal: AbortSignal, timer?: Timer): ImageBatch;
  /** Counts images that were known, and so went to no batch. */
  noteReused(count: number): void;
  /** How long background work has had nothing for the model, as when it waits for hosts. */
  backgroundIdleMs(): number;
}

export function summaryOf({ vector, picture, patches }: Embedded): ImageRecord {
  return { vector, colors: describeColors(findProduct(picture, patches)) };
}

export function createProductImages(
  work: ImageWork,
  perHost: number,
  monitor: Monitor,
): ProductImages {
  const createTurns = () => ({
    host: createHostTurns(perHost),
    any: pLimit(perHost * HOSTS_AT_ONCE),
  });
  const turns = { index: createTurns(), background: createTurns(), standby: createTurns() };
  const files = new LRUCache<string, Download>({
    ...KEPT_FILES,
    sizeCalculation: ({ bytes }, key) => (bytes?.length ?? 0) + key.length + 1,
  });
  const running = new Map<string, Promise<ImageRecord>>();
  const background = { atModel: 0, lastAt: 0 };

  async function embed(
    model: ModelInfo,
    bytes: Buffer,
    priority: ProductPriority,
    timer: Timer,
  ): Promise<Embedded> {
    const queue = priority === "standby" ? "background" : priority;
    const embedding = work
      .embed(model, bytes, queue, undefined, timer)
      .then((each) => each.withPicture());
    if (priority === "index") return embedding;
    background.atModel++;
    return embedding.finally(() => {
      background.atModel--;
      background.lastAt = performance.now();
    });
  }

  async function load(
    { profile, recipient, url, known, wantedAgain }: ProductImage,
    priority: ProductPriority,
    timer: Timer,
  ): Promise<Download> {
    const key = `${profile} ${recipient.name} ${url}`;
    const kept = priority === "standby" ? files.get(key) : undefined;
    files.delete(key);
    const download = kept ?? (await work.load(url, known, timer, { profile }));
    if (wantedAgain && download.bytes) files.set(key, download);
    return download;
  }

  /** Those who held the same file keep it. */
  function holdersOf(image: ProductImage, { digest }: ImageRecord): string {
    const cached = work.cached(image);
    return cached && cached.digest === digest ? cached.holders : "";
  }

  function remember(image: ProductImage, record: ImageRecord): void {
    const holders = withHolder(holdersOf(image, record), image.recipient.name);
    work.remember(image, { ...record, holders });
  }

  async function examine(
    image: ProductImage,
    priority: ProductPriority,
    timer: Timer,
  ): Promise<{ record: ImageRecord; outcome: "unchanged" | "embedded" }> {
    const { model, known } = image;
    const { bytes, etag, modified } = await load(image, priority, timer);
    if (!bytes) return { record: known as ImageRecord, outcome: "unchanged" };
    const digest = digestOf(bytes);
    const same = known && [known, work.cached(image)].find((record) => record?.digest === digest);
    const { vector, colors } = same ?? summaryOf(await embed(model, bytes, priority, timer));
    const record = { vector, colors, digest, etag, modified };
    remember(image, record);
    return { record, outcome: same ? "unchanged" : "embedded" };
  }

  /** An image that is no part of a request is timed as one of its own. */
  async function obtain(
    image: ProductImage,
    priority: ProductPriority,
    request?: Timer,
  ): Promise<ImageRecord> {
    const timer = request ?? new Timer("background_image");
    let status = 200;
    try {
      const { record, outcome } = await examine(image, priority, timer);
      monitor.images("product", outcome);
      return record;
    } catch (error) {
      monitor.imageFailed("product", error);
      status = errorBody(error).status;
      throw error;
    } finally {
      if (!request) monitor.served(timer, status);
    }
  }

  /** Called when the image's turn has come, by when another batch may have done the work. */
  async function share(
    image: ProductImage,
    priority: ProductPriority,
    timer?: Timer,
  ): Promise<ImageRecord> {
    const key = keyText(image);
    const cached = work.cached(image);
    if (cached && (await image.recipient.mayTake(cached.holders))) {
      monitor.images("product", "cached");
      return cached;
    }
    // Whatever index it is for, work that is under way rests on what the host says now.
    let pending = running.get(key);
    if (pending) {
      monitor.images("product", "cached");
      pending = timer?.during("queue", pending) ?? pending;
    } else {
      const known = unconfirmed(cached ?? image.elsewhere);
      pending = obtain({ ...image, known }, priority, timer).finally(() => running.delete(key));
      running.set(key, pending);
    }
    const record = await pending;
    if (!namesIn(holdersOf(image, record)).includes(image.recipient.name)) remember(image, record);
    return record;
  }

  function batch(priority: ProductPriority, signal: AbortSignal, timer?: Timer): ImageBatch {
    const asked = new Map<string, ReturnType<ImageBatch>>();
    const waiters = new Set<(unfinished: undefined) => void>();
    signal.addEventListener("abort", () => {
      for (const giveUp of waiters) giveUp(undefined);
    });
    // A queue of its own before the shared one, so that a small write is not stuck behind a bulk.
    const ownTurn = createHostTurns(perHost);

    function start(image: ProductImage): ReturnType<ImageBatch> {
      const host = hostKey(image.url);
      if (signal.aborted) return Promise.resolve(undefined);
      const endWait = timer?.begin("queue");
      const run = async (): ReturnType<ImageBatch> => {
        endWait?.();
        if (signal.aborted) return undefined;
        return (image.known ? obtain : share)(image, priority, timer);
      };
      const { host: hostTurn, any: anyTurn } = turns[priority];
      return new Promise((resolve, reject) => {
        waiters.add(resolve);
        ownTurn(host, () => hostTurn(host, () => anyTurn(run))).then(resolve, reject);
      });
    }

    return (image) => {
      const key = `${image.known ? image.known.digest : "new"} ${keyText(image)}`;
      const pending = asked.get(key) ?? start(image);
      asked.set(key, pending);
      return pending;
    };
  }

  return {
    cached: work.cached,
    replaceHolders: work.replaceHolders,
    batch,
    noteReused: (count) => monitor.images("product", "cached", count),
    backgroundIdleMs: () => (background.atModel > 0 ? 0 : performance.now() - background.lastAt),
  };
}
