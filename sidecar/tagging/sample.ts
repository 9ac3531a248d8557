/** Reads enriched products at random, with what is stored of their photos. */
import { inRandomOrder } from "../cluster/random-order.ts";
import type { Photo } from "../color/model.ts";
import type { Background } from "../indexing/background/background.ts";
import type { Target } from "../indexing/background/job-targets.ts";
import type { Reference } from "../indexing/background/read-documents.ts";
import { snapshotPages } from "../indexing/background/scans.ts";
import { inTurns } from "../indexing/in-turns.ts";
import { inOrder, ROOT, slotsIn } from "../profiles/stored-shape.ts";
import type { Correction } from "../store/color-corrections.ts";
import { digestsIn } from "./corrected.ts";
import type { Miner } from "./miners.ts";
import { photosIn, type Tags } from "./tags.ts";

const PAGE_SIZE = 200;

export interface Sampled {
  index: string;
  id: string;
  /** Its index, routing and id. */
  address: string;
  photos: Photo[];
  /** The digest of its main photo. */
  group: string;
  correction?: Correction;
  /** The color that the miner read in it. */
  named?: string;
}

export interface Sampling {
  targets: (Pick<Target, "index" | "documents"> & { query: object | undefined })[];
  miner: Miner;
  /** About this many, spread over the targets by their size. */
  most: number;
  seed: number;
  /** The addresses of products that count towards `most`, but need not be read again. */
  known?: Set<string>;
  signal: AbortSignal;
  onProgress?(share: number): void;
}

/** Returns how many of the sample were known. */
export async function sampleProducts(
  { client, read }: Background,
  tags: Tags,
  { targets, miner, most, seed, known, signal, onProgress }: Sampling,
  visit: (product: Sampled) => void,
): Promise<number> {
  const total = targets.reduce((sum, { documents }) => sum + documents, 0);
  let [seen, passed] = [0, 0];
  for (const { index, documents, query: within } of targets) {
    const { layout } = index;
    const filter = [within, { exists: { field: `${ROOT}.state` } }, miner.filter ?? []].flat();
    const should = miner.preferred && { constant_score: { filter: miner.preferred } };
    const query = inRandomOrder({ bool: { filter, should } }, seed);
    let left = Math.ceil((most * documents) / total);
    const addressOf = ({ id, routing }: Reference): string =>
      JSON.stringify([index.name, routing, id]);
    const scan = { query, pageSize: PAGE_SIZE, bestFirst: true, signal };
    for await (const page of snapshotPages(client, index, scan)) {
      const matched = new Map(page.map(({ id, matched = [] }) => [id, matched]));
      const unread = page.filter((listed) => !known?.has(addressOf(listed)));
      passed += page.length - unread.length;
      await inTurns(await read(index, unread, { withSource: true, signal }), (document) => {
        const { id, stored } = document;
        const slots = inOrder(layout, slotsIn(stored, layout.space));
        const photos = photosIn(layout, slots);
        const [group] = digestsIn(slots);
        if (!group || photos.length === 0) return;
        const [correction] = tags.correctionsOf(index, id, slots);
        const named = miner.colorOf(document, matched.get(id) ?? []);
        visit({
          index: index.name,
          id,
          address: addressOf(document),
          photos,
          group,
          correction,
          named,
        });
      });
      seen += page.length;
      onProgress?.(Math.min(1, seen / Math.min(total, most)));
      left -= page.length;
      if (left <= 0) break;
    }
  }
  return passed;
}
