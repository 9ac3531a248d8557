/**
 * Whoever may write a document can store any slot in it, by a script, in another format or past the
 * sidecar. A slot serves another document, or the cache, only if its seal shows that a sidecar made it.
 */
import { createHmac } from "node:crypto";
import type { Space } from "../profiles/stored-shape.ts";
import type { ImageRecord } from "../store/vector-cache.ts";

/** `record.vector` is the rounded one, in float32, since that is all that the cluster keeps. */
export type SealOf = (space: Pick<Space, "id">, url: string, record: ImageRecord) => string;

export function createSealer(key: string): SealOf {
  return (space, url, { vector, colors, digest, etag, modified }) =>
    createHmac("sha256", key)
      .update(`${JSON.stringify([space.id, url.length, colors, digest, etag, modified])}${url}`)
      .update(vector)
      .digest()
      .toString("base64url", 0, 15);
}
