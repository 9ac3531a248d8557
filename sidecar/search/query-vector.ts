import { LookalikeError } from "../errors.ts";
import type { QueryImage, QueryImages } from "../images/query-images.ts";
import { imageUrl } from "../images/references.ts";
import { unitVector } from "../tokens/vectors.ts";
import type { Clause } from "./clause.ts";
import { findVectors, type Scope } from "./neighbours.ts";
import type { Target } from "./targets.ts";

export type Photo = { url?: string; image?: string; bytes?: Buffer };

export function imageToEmbed(
  { layout, space }: Target,
  { url, image = "", bytes }: Photo,
): QueryImage {
  const { name, url_template: template } = layout.profile;
  if (!space.takesImages) {
    const reason = `the profile [${name}] brings its own vectors, so search it by [vector] or [id]`;
    throw new LookalikeError("invalid_clause", reason);
  }
  if (url !== undefined) return { url: imageUrl(url, template) };
  return bytes ? { bytes } : { base64: image };
}

/** By a search as the caller, which honours alias filters and document-level security. */
async function storedVector(scope: Scope, target: Target, id: string): Promise<Float32Array> {
  // The search may be routed to other shards than the one that holds this document.
  const { routing: _routing, ...parameters } = scope.parameters ?? {};
  const search = { query: { ids: { values: [id] } }, size: 10 };
  const found = await findVectors({ ...scope, parameters }, target, search);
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
  if (vector) return new Float32Array(vector);
  const reason = `the document [${id}] has no vector: see its lookalike.state and lookalike.error`;
  throw new LookalikeError("no_vector", reason);
}

export async function queryVector(
  images: QueryImages,
  scope: Scope,
  target: Target,
  clause: Clause,
): Promise<Float32Array> {
  if (clause.id !== undefined) return storedVector(scope, target, clause.id);
  if (clause.vector === undefined) return images.vector(imageToEmbed(target, clause));
  return unitVector(clause.vector, target.space.dims, "[lookalike] [vector]");
}
