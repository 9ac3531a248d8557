import { vectorFields, vectorIn } from "../profiles/dialect.ts";
import type { Space } from "../profiles/stored-shape.ts";
import { ClusterRefusal, type Post } from "../proxy/caller.ts";
import { toJson } from "../proxy/splice.ts";
import { anyOf, bestSlotQuery, type NeighbourSearch } from "./knn.ts";

/** Where a search looks, and with whose rights. */
export interface Scope {
  post: Post;
  /** An index expression. Absent for all indices, and for a point in time. */
  index?: string;
  parameters?: Record<string, string>;
  /** Parts of the user's body that decide what their filters see. */
  sections?: Record<string, unknown>;
}

export interface Neighbour {
  _index: string;
  _id: string;
  _score: number;
  fields?: Record<string, unknown[]>;
}

/** For a search whose answer grants something: a field that the caller defines could pose as any other. */
export const withoutOwnFields = (scope: Scope): Scope => ({
  ...scope,
  sections: { pit: scope.sections?.pit },
});

export function searchIn<Reply>(scope: Scope, body: object, wanted: string): Promise<Reply> {
  const parameters = new URLSearchParams({
    ...scope.parameters,
    // The user's reply would not show that a shard was missing from this one.
    allow_partial_search_results: "false",
    filter_path: `took,${wanted}`,
  });
  const path = scope.index === undefined ? "" : `/${encodeURIComponent(scope.index)}`;
  const whole = { ...scope.sections, _source: false, track_total_hits: false, ...body };
  return scope.post<Reply>(`${path}/_search?${parameters}`, toJson(whole));
}

/** In one request, of an index that is named. */
export async function searchEach<Reply>(scope: Scope, bodies: object[]): Promise<Reply[]> {
  if (bodies.length === 0) return [];
  const header = toJson({ allow_partial_search_results: false });
  const lines = bodies.map(
    (body) => `${header}\n${toJson({ track_total_hits: false, ...body })}\n`,
  );
  type Replies = { responses: (Reply & { status: number; error?: object })[] };
  const path = `/${encodeURIComponent(scope.index ?? "_all")}/_msearch`;
  const { responses } = await scope.post<Replies>(path, lines.join(""));
  const failed = responses.find(({ error }) => error);
  if (!failed) return responses;
  const headers = ["Content-Type", "application/json", "X-Elastic-Product", "Elasticsearch"];
  throw new ClusterRefusal(failed.status, headers, Buffer.from(JSON.stringify(failed)));
}

/** Without a query, every document that the scope shows. */
export async function countIn(scope: Scope, query?: object): Promise<number> {
  type Reply = { hits: { total: { value: number } } };
  const body = { size: 0, track_total_hits: true, query };
  return (await searchIn<Reply>(scope, body, "hits.total")).hits.total.value;
}

async function hitsIn(scope: Scope, body: object): Promise<Neighbour[]> {
  const wanted = ["_index", "_id", "_score", "fields"].map((key) => `hits.hits.${key}`).join();
  const reply = await searchIn<{ hits?: { hits: Neighbour[] } }>(scope, body, wanted);
  return reply.hits?.hits ?? [];
}

/** The nearest `k` over all shards together, nearest first, each with its value of `field`. */
export function findNeighbours(
  scope: Scope,
  search: NeighbourSearch,
  field?: string,
): Promise<Neighbour[]> {
  const fields = field === undefined ? undefined : [field];
  return hitsIn(scope, { size: search.k, query: bestSlotQuery(search), docvalue_fields: fields });
}

/** The documents that a query finds, each with the vector of its first image, if it has one. */
export async function findVectors(
  scope: Scope,
  { space, slots }: { space: Space; slots: string[] },
  search: { query: object; size: number },
): Promise<{ id: string; vector?: number[] }[]> {
  const names = slots.flatMap((slot) => vectorFields(space, slot));
  const hits = await hitsIn(scope, { ...search, docvalue_fields: names });
  return hits.map(({ _id, fields }) => ({
    id: _id,
    vector: slots.map((slot) => vectorIn(fields, space, slot)).find(Boolean),
  }));
}

/** Matches exactly these documents. Two indices may use the same id. */
export function matching(neighbours: Neighbour[]): object {
  const byIndex = [...new Set(neighbours.map(({ _index }) => _index))].map((index) => {
    const values = neighbours.filter(({ _index }) => _index === index).map(({ _id }) => _id);
    return { bool: { filter: [{ term: { _index: index } }, { ids: { values } }] } };
  });
  return anyOf(byIndex);
}
