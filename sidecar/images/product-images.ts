import pLimit from "p-limit";
import { describeColors } from "../color/description.ts";
import { findProduct } from "../color/find-product.ts";
import type { Priority } from "../embedding/embedder.ts";
import type { ImageRecord } from "../store/vector-cache.ts";
import { createHostTurns } from "./host-turns.ts";
import { digestOf, type Embedded, type ImageWork } from "./image-work.ts";
import { hostKey } from "./references.ts";

/** For each priority. This many hosts can be slow at once, and it bounds the files in memory. */
const HOSTS_AT_ONCE = 16;

type ProductPriority = Exclude<Priority, "search">;

/**
 * The images of one write or one page of a job. Gives undefined for an image that is not finished
 * when the batch's signal aborts. With `known`, the host is asked whether the file has changed.
 */
export type ImageBatch = (url: string, known?: ImageRecord) => Promise<ImageRecord | undefined>;

export interface ProductImages {
  cached: ImageWork["cached"];
  /** After `signal`, images that have started still reach the cache, and the others never start. */
  batch(priority: ProductPriority, signal: AbortSignal): ImageBatch;
  /** How long background work has had nothing for the model, as when it waits for hosts. */
  backgroundIdleMs(): number;
}

function summaryOf({ vector, picture, patches }: Embedded): ImageRecord {
  return { vector, colors: describeColors(findProduct(picture, patches)) };
}

export function createProductImages(work: ImageWork, perHost: number): ProductImages {
  const createTurns = () => ({
    host: createHostTurns(perHost),
    any: pLimit(perHost * HOSTS_AT_ONCE),
  });
  const turns = { index: createTurns(), background: createTurns() };
  const running = new Map<string, Promise<ImageRecord>>();
  const background = { atModel: 0, lastAt: 0 };

  async function embed(bytes: Buffer, priority: ProductPriority): Promise<Embedded> {
    if (priority === "index") return work.embed(bytes, priority);
    background.atModel++;
    return work.embed(bytes, priority).finally(() => {
      background.atModel--;
      background.lastAt = performance.now();
    });
  }

  async function obtain(
    url: string,
    priority: ProductPriority,
    known?: ImageRecord,
  ): Promise<ImageRecord> {
    const { bytes, etag, modified } = await work.load(url, known);
    if (!bytes) return known as ImageRecord;
    const digest = digestOf(bytes);
    const same = known && [known, work.cached(url)].find((record) => record?.digest === digest);
    const { vector, colors } = same ?? summaryOf(await embed(bytes, priority));
    const record = { vector, colors, digest, etag, modified };
    work.remember(url, record);
    return record;
  }

  /** Called when the image's turn has come, by when another batch may have done the work. */
  async function share(url: string, priority: ProductPriority): Promise<ImageRecord> {
    const done = running.get(url) ?? work.cached(url);
    if (done) return done;
    const pending = obtain(url, priority).finally(() => running.delete(url));
    running.set(url, pending);
    return pending;
  }

  function batch(priority: ProductPriority, signal: AbortSignal): ImageBatch {
    const asked = new Map<string, ReturnType<ImageBatch>>();
    const waiters = new Set<(unfinished: undefined) => void>();
    signal.addEventListener("abort", () => {
      for (const giveUp of waiters) giveUp(undefined);
    });
    // A queue of its own before the shared one, so that a small write is not stuck behind a bulk.
    const ownTurn = createHostTurns(perHost);

    function start(url: string, known?: ImageRecord): ReturnType<ImageBatch> {
      const host = hostKey(url);
      const run = async (): ReturnType<ImageBatch> => {
        if (signal.aborted) return undefined;
        return known ? obtain(url, priority, known) : share(url, priority);
      };
      const { host: hostTurn, any: anyTurn } = turns[priority];
      return new Promise((resolve, reject) => {
        if (signal.aborted) return resolve(undefined);
        waiters.add(resolve);
        ownTurn(host, () => hostTurn(host, () => anyTurn(run))).then(resolve, reject);
      });
    }

    return (url, known) => {
      const key = known ? `${known.digest} ${url}` : url;
      const pending = asked.get(key) ?? start(url, known);
      asked.set(key, pending);
      return pending;
    };
  }

  return {
    cached: work.cached,
    batch,
    backgroundIdleMs: () => (background.atModel > 0 ? 0 : performance.now() - background.lastAt),
  };
}
