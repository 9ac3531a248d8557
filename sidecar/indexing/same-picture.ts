/** A URL may show another picture by now, and each model has its own memory of it. */
import { errorBody, LookalikeError } from "../errors.ts";
import type { ImageBatch } from "../images/product-images.ts";
import { type Layout, STANDBY_HOST, standbyOf } from "../profiles/stored-shape.ts";
import { type Filled, type Filling, type FillSlots, isImage, type Subject } from "./slots.ts";
import type { ImageSource } from "./sources.ts";

/** One product, and what each model has made of it. */
export interface Pair {
  subject: Subject;
  active: Filled;
  standby: Filled;
}

/** The images whose two vectors were made from different files. */
function disputedIn({ subject, active, standby }: Pair, fetches: boolean): ImageSource[] {
  return subject.sources.filter(isImage).filter(({ slot }) => {
    const [ours, theirs] = [active.slots[slot]?.digest, standby.slots[slot]?.digest];
    if (!ours || !theirs || ours === theirs) return false;
    // Work that cannot ask the host does not overrule the work that could.
    const isStored =
      subject.stored[slot]?.digest === ours && subject.standby?.[slot]?.digest === theirs;
    return fetches || !isStored;
  });
}

/** Leaves the slot as if the model on standby had never had a vector for it. */
function drop(
  { subject, standby }: Pair,
  { slot, fingerprint: source }: ImageSource,
  fetches: boolean,
): void {
  const before = subject.standby?.[slot];
  const error = before?.source === source ? before.error : undefined;
  if (error) standby.slots[slot] = { source, error };
  else delete standby.slots[slot];
  if (fetches || !error) standby.unfinished ??= STANDBY_HOST;
}

/**
 * Where the two models have seen different files, either may be behind, so both ask the host.
 * The one on standby keeps only a vector that the host has confirmed. Changes `pairs` in place.
 */
export async function agreeOnPictures(
  fillSlots: FillSlots,
  layout: Layout,
  pairs: Pair[],
  { index, caller, fetch, signal, timer }: Filling,
): Promise<void> {
  const disputes = pairs
    .map((pair) => ({ pair, sources: disputedIn(pair, fetch !== undefined) }))
    .filter(({ sources }) => sources.length > 0);
  if (disputes.length === 0) return;

  async function revalidate(
    side: "active" | "standby",
    own: Layout,
    batch: ImageBatch,
  ): Promise<void> {
    const subjects = disputes.map(({ pair, sources }) => ({ sources, stored: pair[side].slots }));
    const filled = await fillSlots(own, subjects, {
      index,
      caller,
      fetch: batch,
      revalidate: true,
      signal,
      timer,
    });
    for (const [at, { pair }] of disputes.entries())
      Object.assign(pair[side].slots, filled[at]?.slots);
  }

  const confirmed = new Set<string>();
  const failures = new Map<string, unknown>();
  if (fetch) {
    await revalidate("active", layout, fetch);
    await revalidate("standby", standbyOf(layout) as Layout, async (image) => {
      const record = await fetch(image).catch((error) => void failures.set(image.url, error));
      if (record) confirmed.add(image.url);
      return record;
    });
  }
  for (const { pair } of disputes) {
    for (const image of disputedIn(pair, fetch !== undefined)) {
      const { slot, url, label, fingerprint: source } = image;
      const failure = failures.get(url);
      if (failure) {
        pair.standby.slots[slot] = {
          source,
          error: `${label}: ${errorBody(failure).error.reason}`,
        };
        if (failure instanceof LookalikeError && failure.passing)
          pair.standby.passing ??= STANDBY_HOST;
      } else if (!confirmed.has(url)) drop(pair, image, fetch !== undefined);
    }
  }
}
