import { raceSignal } from "race-signal";
import { holderOf, type Recipient } from "../images/holders.ts";
import { type Coverage, withLayout } from "../profiles/coverage.ts";
import {
  type Layout,
  PRIVATE,
  ROOT,
  type Space,
  type StoredSlot,
  slotField,
  slotsIn,
} from "../profiles/stored-shape.ts";
import type { Post } from "../proxy/caller.ts";
import { hasVector } from "../search/knn.ts";
import { searchIn } from "../search/neighbours.ts";
import type { ImageRecord } from "../store/vector-cache.ts";
import { eachInTurns } from "./in-turns.ts";
import { wellFormed } from "./well-formed.ts";

const IMAGES_A_SEARCH = 250;

/** What a document holds of an image, which is only as good as its seal. */
export type HeldRecord = ImageRecord & { seal?: string };

/** A hash alone is not trusted: on 9.2, a product that is read and saved again loses its vectors. */
export function recordIn(
  slot: StoredSlot | null | undefined,
  space: Space,
): HeldRecord | undefined {
  if (slot?.vector?.length !== space.dims || !slot.colors) return undefined;
  const { vector, colors, digest, etag, modified, seal } = slot;
  return {
    vector: new Float32Array(vector),
    colors,
    digest: digest ?? undefined,
    etag: etag ?? undefined,
    modified: modified ?? undefined,
    seal: seal ?? undefined,
  };
}

export interface Reuse {
  /** By fingerprint. */
  urls: Map<string, string>;
  found: Map<string, ImageRecord>;
  /** Takes those that the sidecar's own credentials found where `recipient` has no right. */
  elsewhere: Map<string, ImageRecord>;
  recipient: Recipient;
  isSealed(url: string, record: HeldRecord): boolean;
  signal: AbortSignal;
  /** The caller's, where there is one: they reuse only what they may read. */
  post?: Post;
}

/**
 * Adds to `found` the images that some product in the profile's indices already holds, by their
 * fingerprints. That makes the cluster a cache with no bound, for rebuilds above all.
 */
export type FindReusable = (layout: Layout, reuse: Reuse) => Promise<void>;

export function createReuseFinder(
  coverage: Coverage,
  postUntil: (signal: AbortSignal) => Post,
): FindReusable {
  return async (layout, { urls, found, elsewhere, recipient, isSealed, signal, post }) => {
    const { profile, space } = layout;
    const { covered } = await coverage.recent(profile.indices.join());
    const slots = [...new Set(covered.flatMap((index) => withLayout(index, layout).slots))];
    const index = profile.indices.join();
    const scope = {
      post: post ?? postUntil(signal),
      index,
      parameters: { ignore_unavailable: "true" },
    };
    const permitted = new Set<string>();
    for (const each of post ? [] : covered)
      if (await recipient.mayTake(holderOf(each))) permitted.add(each.name);

    /** Returns the ones that may have been crowded out by an image that many products share. */
    async function search(wanted: string[]): Promise<string[]> {
      const should = slots.map((slot) => ({
        bool: {
          filter: [
            { terms: { [slotField(space, slot, "source")]: wanted } },
            hasVector(space, slot),
          ],
        },
      }));
      const query = { constant_score: { filter: { bool: { should } } } };
      const body = { size: wanted.length, query, _source: `${ROOT}.${PRIVATE}.${space.id}` };
      type Reply = { hits?: { hits: { _index: string; _source?: { [ROOT]?: unknown } }[] } };
      const reply = await raceSignal(
        searchIn<Reply>(scope, body, "hits.hits._index,hits.hits._source"),
        signal,
      );
      const hits = reply.hits?.hits ?? [];
      await eachInTurns(hits, (hit) => {
        const into = post || permitted.has(hit._index) ? found : elsewhere;
        for (const slot of Object.values(slotsIn(wellFormed(hit._source?.[ROOT]), space))) {
          const url = slot?.source && !found.has(slot.source) && urls.get(slot.source);
          const record = url && recordIn(slot, space);
          if (record && isSealed(url, record)) into.set(slot.source as string, record);
        }
      });
      const missing = wanted.filter((each) => !found.has(each) && !elsewhere.has(each));
      return hits.length === wanted.length && missing.length < wanted.length ? missing : [];
    }

    const queue = slots.length > 0 ? [...urls.keys()] : [];
    while (queue.length > 0) queue.push(...(await search(queue.splice(-IMAGES_A_SEARCH))));
  };
}
