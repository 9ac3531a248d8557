import { findByRole } from "../catalogue/field-names.ts";
import type { Crop } from "../images/decoder.ts";
import type { Mode } from "../search/clause.ts";
import { segment } from "./paths.ts";
import type { SidecarClient } from "./sidecar-client.ts";
import { printLines } from "./terminal.ts";

export interface PhotoSearch {
  client: SidecarClient;
  index: string;
  /** An image's bytes, or its URL. */
  photo?: Buffer | string;
  /** Words to look like, for a model with a text side. */
  text?: string;
  /** Products to start from. They are left out of the hits. */
  id?: string[];
  mode?: Mode;
  /** By default the profile's active one. */
  model?: string;
  crop?: Crop;
  /** More photos, to look like and unlike. */
  like?: (Buffer | string)[];
  unlike?: (Buffer | string)[];
  minSimilarity?: number;
  size: number;
  /** In Elasticsearch's `query_string` syntax. */
  filter?: string;
  exact?: boolean;
}

export interface Hit {
  id: string;
  /** The cosine between the photo and the product's closest image. */
  similarity: number;
  title?: string;
  source: Record<string, unknown>;
}

interface SearchReply {
  hits: { hits: { _id: string; _score: number; _source?: Hit["source"] }[] };
}

export const subjectOf = (photo: Buffer | string): object =>
  typeof photo === "string" ? { url: photo } : { image: photo.toString("base64") };

function clauseOf({
  photo,
  text,
  id: ids = [],
  mode,
  model,
  crop,
  like = [],
  unlike = [],
  minSimilarity,
  exact,
}: PhotoSearch): object {
  const liked = [
    ...(photo === undefined ? [] : [{ ...subjectOf(photo), crop }]),
    ...(text === undefined ? [] : [{ text }]),
    ...ids.map((id) => ({ id })),
    ...like.map(subjectOf),
  ];
  const several = { like: liked, unlike: unlike.map(subjectOf) };
  const examples = liked.length + unlike.length > 1 ? several : liked[0];
  return { ...examples, mode, model, min_similarity: minSimilarity, exact };
}

export async function searchByPhoto(search: PhotoSearch): Promise<Hit[]> {
  const { client, index, size, filter } = search;
  const bool = {
    must: { lookalike: clauseOf(search) },
    filter: filter ? [{ query_string: { query: filter } }] : [],
  };
  const path = `/${segment(index)}/_search?allow_partial_search_results=false`;
  const reply = await client.cluster<SearchReply>("POST", path, { size, query: { bool } });
  return reply.hits.hits.map(({ _id: id, _score, _source: source = {} }) => {
    const title = source[findByRole(Object.keys(source), "title") ?? "title"];
    const similarity = 2 * Number(_score) - 1;
    return { id, similarity, title: typeof title === "string" ? title : undefined, source };
  });
}

export function hitLines(hits: Hit[]): string[] {
  const idWidth = Math.max(2, ...hits.map((hit) => hit.id.length));
  const row = (rank: string, similarity: string, id: string, title = "") =>
    `${rank.padStart(4)}  ${similarity.padStart(10)}  ${id.padEnd(idWidth)}  ${title}`.trimEnd();
  const rows = hits.map((hit, at) =>
    row(`${at + 1}`, hit.similarity.toFixed(3), hit.id, hit.title),
  );
  return rows.length > 0
    ? [row("rank", "similarity", "id", "title"), ...rows]
    : ["No products match."];
}

export const printHits = (hits: Hit[]): void => printLines(hitLines(hits));
