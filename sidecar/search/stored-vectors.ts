import { LookalikeError } from "../errors.ts";
import type { Sighting } from "../images/query-images.ts";
import { fingerprint } from "../images/references.ts";
import { wellFormed } from "../indexing/well-formed.ts";
import { ROOT, slotField, slotsIn } from "../profiles/stored-shape.ts";
import { anyOf } from "./knn.ts";
import { findVectors, type Scope, searchIn, withoutOwnFields } from "./neighbours.ts";
import type { Target } from "./targets.ts";

/** Other indices and other routings may use the same id. */
export const DOCUMENTS_AN_ID = 10;

/** Throws when the id names no vector, or several. */
export type StoredVector = (id: string) => Float32Array;

export function onlyPicture<Found extends { vector?: number[] }>(
  id: string,
  found: Found[],
): Found & { vector: number[] } {
  if (found.length === 0) {
    const reason = `no document has the id [${id}]: a search sees one only after a refresh, and only through the alias's filter`;
    throw new LookalikeError("not_found", reason);
  }
  const [vector, ...others] = found.flatMap(({ vector }) => (vector ? [vector] : []));
  // During a rebuild one product is in two indices, with the same picture.
  const differs = (other: number[]): boolean =>
    other.some((value, at) => Math.abs(value - (vector?.[at] ?? 0)) > 1e-3);
  if (others.some(differs)) {
    throw new LookalikeError(
      "invalid_clause",
      `different products have the id [${id}]: search one index, or give a [url]`,
    );
  }
  if (vector) return { ...(found.find((each) => each.vector) as Found), vector };
  const reason = `the document [${id}] has no vector: see its lookalike.state and lookalike.error`;
  throw new LookalikeError("no_vector", reason);
}

/** A search may be routed to other shards than the ones that hold its examples. */
export function unrouted(scope: Scope): Scope {
  const { routing: _routing, ...parameters } = scope.parameters ?? {};
  return { ...scope, parameters };
}

/** By one search as the caller, which honours alias filters and document-level security. */
export async function readStoredVectors(
  scope: Scope,
  target: Target,
  ids: string[],
): Promise<StoredVector> {
  const search = { query: { ids: { values: ids } }, size: ids.length * DOCUMENTS_AN_ID };
  const found = ids.length > 0 ? await findVectors(unrouted(scope), target, search) : [];
  const named = (id: string) => found.filter((document) => document.id === id);
  return (id) => new Float32Array(onlyPicture(id, named(id)).vector);
}

/** A product that the scope shows and that has the image at this URL, if any. */
export async function profileShowing(
  scope: Scope,
  { space, slots, indices }: Pick<Target, "space" | "slots" | "indices">,
  url: string,
): Promise<Sighting | undefined> {
  if (slots.length === 0) return undefined;
  const source = fingerprint(url);
  const filter = [
    // The caller may be free to write such fields to an index that no profile covers.
    { terms: { _index: indices.map(({ name }) => name) } },
    anyOf(slots.map((slot) => ({ term: { [slotField(space, slot, "source")]: source } }))),
  ];
  const hasSource = indices.every(({ mapping }) => mapping._source?.enabled !== false);
  const _source = hasSource && [slotField(space, "*", "source"), slotField(space, "*", "colors")];
  const body = { size: 1, _source, query: { bool: { filter } } };
  type Reply = { hits?: { hits: { _index: string; _source?: { [ROOT]?: unknown } }[] } };
  const reply = await searchIn<Reply>(
    withoutOwnFields(unrouted(scope)),
    body,
    "hits.hits._index,hits.hits._source",
  );
  const hit = reply.hits?.hits[0];
  const index = indices.find(({ name }) => name === hit?._index);
  const held = Object.values(slotsIn(wellFormed(hit?._source?.[ROOT]), space));
  const colors = held.find((slot) => slot?.source === source)?.colors ?? undefined;
  return index && { profile: index.layout.profile.name, colors };
}
