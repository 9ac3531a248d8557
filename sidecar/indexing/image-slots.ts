import type { Space, StoredSlot } from "../profiles/stored-shape.ts";
import type { ImageRecord } from "../store/vector-cache.ts";
import { encode } from "../tokens/distances.ts";
import { roundedVector } from "../tokens/vectors.ts";
import type { SealOf } from "./seals.ts";
import type { ImageSource } from "./sources.ts";

/**
 * Sets the tokens of the slots that have a vector. They come from its rounded values, so that a
 * vector read back from the cluster gets the same ones.
 */
export async function addTokens({ written }: Space, slots: Iterable<StoredSlot>): Promise<void> {
  if (written.length === 0) return;
  const holders = [...slots].filter(({ vector }) => vector);
  const tokens = await encode(
    written,
    holders.map(({ vector }) => vector as number[]),
  );
  for (const [at, slot] of holders.entries()) slot.tokens = tokens[at];
}

/** The slot of an image whose vector is known, but for its tokens. */
export function imageSlot(
  sealOf: SealOf,
  space: Space,
  { url, fingerprint }: ImageSource,
  record: ImageRecord,
): StoredSlot {
  const { colors, digest, etag, modified } = record;
  const vector = roundedVector(record.vector);
  const seal = sealOf(space, url, { ...record, vector: new Float32Array(vector) });
  return { source: fingerprint, colors, digest, etag, modified, seal, vector };
}
