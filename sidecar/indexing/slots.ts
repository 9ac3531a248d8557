import type { Logger } from "pino";
import { chunk } from "simple-statistics";
import type { IndexDescription } from "../cluster/indices.ts";
import type { ModelInfo } from "../embedding/embedder.ts";
import { errorBody, LookalikeError, messageOf } from "../errors.ts";
import { type Recipient, unconfirmed, withHolder } from "../images/holders.ts";
import type { ImageKey } from "../images/image-work.ts";
import type { ImageBatch, ProductImages } from "../images/product-images.ts";
import { hostKey } from "../images/references.ts";
import { Timer } from "../metrics/timer.ts";
import type { Layout, Space, StoredSlot, StoredSlots } from "../profiles/stored-shape.ts";
import { type Caller, ClusterRefusal } from "../proxy/caller.ts";
import { decode, type Json, unlessMalformed } from "../proxy/json-spans.ts";
import type { ImageRecord } from "../store/vector-cache.ts";
import { roundedVector, unitVector } from "../tokens/vectors.ts";
import { addTokens, imageSlot } from "./image-slots.ts";
import { eachInTurns, inTurns } from "./in-turns.ts";
import type { RecipientOf } from "./recipients.ts";
import { type FindReusable, type HeldRecord, recordIn } from "./reuse.ts";
import { createSealer } from "./seals.ts";
import type { ImageSource, Source } from "./sources.ts";

const KEYS_A_TRANSACTION = 100;

export interface Subject {
  sources: Source[];
  stored: StoredSlots;
  /** What it holds of the model on standby. Without it, that model is left for later. */
  standby?: StoredSlots;
}

export interface Filled {
  slots: Record<string, StoredSlot>;
  /** The host of an image that is not finished. Its slot is left out. */
  unfinished?: number;
  /** The host of an image whose failure may pass. */
  passing?: number;
  standby?: Filled;
}

export interface Filling {
  /** Where the documents go. */
  index: IndexDescription;
  /** Without it nothing is fetched, and a stored failure stands. */
  fetch?: ImageBatch;
  /** Whether to ask the hosts of images that are already known if they have changed. */
  revalidate?: boolean;
  /** Hears of each known image whose host would not say. */
  onUnchecked?: (url: string) => void;
  /** How long to go on with the model on standby, given how long the active one took. */
  standbyMs?: (activeMs: number) => number;
  signal: AbortSignal;
  timer?: Timer;
  /** Whose write this is. */
  caller?: Caller;
}

/** Works out documents' slots. A bad image never makes it reject: it becomes a slot with an error. */
export type FillSlots = (
  layout: Layout,
  subjects: Subject[],
  filling: Filling,
) => Promise<Filled[]>;

/** The name of the placeholder that a vector shows, if any. */
export type FindPlaceholder = (layout: Layout, vector: ArrayLike<number>) => string | undefined;

export const PLACEHOLDER_ERROR = "The image is the placeholder";

export const isImage = (source: Source): source is ImageSource => "url" in source;

const keyIn = ({ profile, space }: Layout, url: string): ImageKey => ({
  profile: profile.name,
  model: space.model as ModelInfo,
  url,
});

function ownSlot(
  space: Space,
  label: string,
  json: Json,
  stored?: StoredSlot | null,
): StoredSlot | undefined {
  const numbers = unlessMalformed(() => decode(json));
  if (Array.isArray(numbers) && numbers.length === 0) return undefined;
  try {
    const vector = unitVector(numbers, space.dims, label);
    // 9.2 hands the shop's vector back as float32, which may round differently. That is no change.
    const kept =
      stored?.vector?.length === space.dims ? new Float32Array(stored.vector) : undefined;
    const same = kept?.every((value, at) => Math.abs(value - (vector[at] as number)) < 2e-6);
    return { vector: roundedVector(kept && same ? kept : vector) };
  } catch (error) {
    return { error: errorBody(error).error.reason };
  }
}

export function createSlotFiller(
  images: ProductImages,
  findReusable: FindReusable,
  recipientOf: RecipientOf,
  findPlaceholder: FindPlaceholder,
  log: Logger,
  sealKey: string,
): FillSlots {
  const sealOf = createSealer(sealKey);
  const sealedIn = (space: Space) => (url: string, record: HeldRecord) =>
    record.seal === sealOf(space, url, record);

  /** By fingerprint: from the documents themselves, then the cache, then the profile's indices. */
  async function knownImages(
    layout: Layout,
    subjects: Subject[],
    recipient: Recipient,
    { signal, timer = new Timer(), caller }: Filling,
  ): Promise<Record<"known" | "elsewhere", Map<string, ImageRecord>>> {
    const known = new Map<string, ImageRecord>();
    const elsewhere = new Map<string, ImageRecord>();
    const unknown = new Map<string, string>();
    // Rights are judged once for each set of holders, of which a bulk meets very few.
    const byHolders = new Map<string, ImageSource[]>();
    await eachInTurns(subjects, ({ sources, stored }) => {
      for (const source of sources.filter(isImage)) {
        const { url, fingerprint } = source;
        if (
          known.has(fingerprint) ||
          unknown.has(fingerprint) ||
          ownRecord(layout.space, stored, fingerprint)
        )
          continue;
        const record = images.cached(keyIn(layout, url));
        if (record) {
          known.set(fingerprint, record);
          if (!byHolders.get(record.holders)?.push(source)) byHolders.set(record.holders, [source]);
        } else unknown.set(fingerprint, url);
      }
    });
    for (const [holders, sources] of byHolders) {
      const widened = withHolder(holders, recipient.name);
      if (!(await recipient.mayTake(holders))) {
        for (const { url, fingerprint } of sources) {
          known.delete(fingerprint);
          unknown.set(fingerprint, url);
        }
      } else if (widened !== holders) {
        const keys = sources.map(({ url }) => keyIn(layout, url));
        await eachInTurns(chunk(keys, KEYS_A_TRANSACTION), (some) =>
          images.replaceHolders(some, holders, widened),
        );
      }
    }
    if (unknown.size > 0 && !signal.aborted) {
      const [post, isSealed] = [caller?.post, sealedIn(layout.space)];
      const reuse = { urls: unknown, found: known, elsewhere, recipient, isSealed, signal, post };
      await timer.during("cluster", findReusable(layout, reuse)).catch((error) => {
        const mayNotRead = post && error instanceof ClusterRefusal && error.status === 403;
        if (!signal.aborted && !mayNotRead)
          log.warn(`stored vectors were not reused: ${messageOf(error)}`);
      });
    }
    images.noteReused(known.size);
    return { known, elsewhere };
  }

  return async (layout, subjects, filling) => {
    const { fetch, revalidate, onUnchecked } = filling;
    const { space } = layout;
    const wantedAgain = layout.standby !== undefined;
    const recipient = recipientOf(layout, filling.index, filling.caller);
    const { known, elsewhere } = await knownImages(layout, subjects, recipient, filling);
    // Thousands of products may share one placeholder.
    const slotsByRecord = new Map<ImageRecord, StoredSlot>();

    /** Without a vector, a placeholder matches nothing. */
    function unlessPlaceholder(label: string, slot: StoredSlot): StoredSlot {
      const name = slot.vector && findPlaceholder(layout, slot.vector);
      const error = `${label}: ${PLACEHOLDER_ERROR} [${name}]`;
      return name ? { ...(slot.source && { source: slot.source }), error } : slot;
    }

    async function fillImage(
      source: ImageSource,
      stored: StoredSlots,
      filled: Filled,
    ): Promise<void> {
      const { slot, url, label, fingerprint } = source;
      const own = ownRecord(space, stored, fingerprint);
      let record = own ?? known.get(fingerprint);
      try {
        if (fetch && (!record || revalidate)) {
          // What the host confirms goes to the cache, and from there to every document.
          const doubtful = own && !sealedIn(space)(url, own);
          const key = keyIn(layout, url);
          const before = doubtful ? unconfirmed(images.cached(key)) : record;
          const image = { ...key, recipient, wantedAgain, elsewhere: elsewhere.get(fingerprint) };
          record = (await fetch({ ...image, known: before })) ?? record;
        }
      } catch (error) {
        if (!(error instanceof LookalikeError)) log.error({ err: error }, "an image failed");
        // A product keeps the picture that it has when its host will not say whether that is current.
        if (record) onUnchecked?.(url);
        else {
          filled.slots[slot] = {
            source: fingerprint,
            error: `${label}: ${errorBody(error).error.reason}`,
          };
          if (error instanceof LookalikeError && error.passing) filled.passing ??= hostKey(url);
          return;
        }
      }
      if (record) {
        const held = slotsByRecord.get(record) ?? imageSlot(sealOf, space, source, record);
        slotsByRecord.set(record, held);
        // A document's own vector serves it whoever wrote it, but gains no seal by that.
        const kept = record === own ? { ...held, seal: own.seal } : held;
        filled.slots[slot] = unlessPlaceholder(label, kept);
        return;
      }
      const failure = stored[slot]?.source === fingerprint ? stored[slot].error : undefined;
      if (failure) filled.slots[slot] = { source: fingerprint, error: failure };
      if (fetch || !failure) filled.unfinished ??= hostKey(url);
    }

    async function fill({ sources, stored }: Subject): Promise<Filled> {
      const filled: Filled = { slots: {} };
      const fetching: Promise<void>[] = [];
      for (const source of sources) {
        if (isImage(source)) {
          fetching.push(fillImage(source, stored, filled));
          continue;
        }
        const slot =
          "problem" in source
            ? { error: `${source.label}: ${source.problem}` }
            : ownSlot(space, source.label, source.ownVector, stored[source.slot]);
        if (slot) filled.slots[source.slot] = unlessPlaceholder(source.label, slot);
      }
      await Promise.all(fetching);
      return filled;
    }

    const all = await Promise.all(await inTurns(subjects, fill));
    await addTokens(space, new Set(all.flatMap(({ slots }) => Object.values(slots))));
    return all;
  };
}

function ownRecord(space: Space, stored: StoredSlots, fingerprint: string): HeldRecord | undefined {
  return recordIn(
    Object.values(stored).find((slot) => slot?.source === fingerprint && slot.vector),
    space,
  );
}
