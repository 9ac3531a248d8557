import { LRUCache } from "lru-cache";
import type { Space, StoredSlot } from "../profiles/stored-shape.ts";
import type { ImageRecord } from "../store/vector-cache.ts";
import { encode } from "../tokens/codebook.ts";
import { roundedVector } from "../tokens/vectors.ts";
import type { SealOf } from "./seals.ts";
import type { ImageSource } from "./sources.ts";

/** About 200,000 images, with one token each. */
const REMEMBERED_TOKEN_BYTES = 32 * 2 ** 20;
const BYTES_AN_ENTRY = 160;

/** From the rounded values, so that a vector read back from the cluster gets the same tokens. */
export function tokensOf({ written }: Space, rounded: number[]): number[] | undefined {
  if (written.length === 0) return undefined;
  const vector = new Float32Array(rounded);
  return written.flatMap((codebook) => encode(codebook, vector));
}

/** Makes the slot of an image whose vector is known. */
export function createImageSlotMaker(
  sealOf: SealOf,
): (space: Space, source: ImageSource, record: ImageRecord) => StoredSlot {
  // Encoding would take more time than all else, when a catalogue is sent again.
  const remembered = new LRUCache<string, number[]>({
    maxSize: REMEMBERED_TOKEN_BYTES,
    sizeCalculation: (tokens) => BYTES_AN_ENTRY + 8 * tokens.length,
  });

  return (space, { url, fingerprint }, record) => {
    const { colors, digest, etag, modified } = record;
    const vector = roundedVector(record.vector);
    const seal = sealOf(space, url, { ...record, vector: new Float32Array(vector) });
    const key = [seal, ...space.written.map(({ id }) => id)].join();
    const tokens = remembered.get(key) ?? tokensOf(space, vector);
    remembered.set(key, tokens);
    return { source: fingerprint, colors, digest, etag, modified, seal, tokens, vector };
  };
}
