import type { Caller } from "../proxy/caller.ts";
import { type Json, type Member, member, members, stringOf, textOf } from "../proxy/json-spans.ts";
import { RawJson } from "../proxy/splice.ts";
import { MAX_K } from "./clause.ts";
import type { Groups } from "./neighbourhood.ts";
import type { Scope } from "./neighbours.ts";

const DEFAULT_K = 100;
const CLUSTER_DEFAULT_SIZE = 10;
/** Neighbours for each group on the page, since the variants of one product lie close together. */
const NEIGHBOURS_A_GROUP = 10;

/** These choose the documents that a search sees, so the search for neighbours needs them too. */
const SCOPE_PARAMETERS = [
  "routing",
  "preference",
  "ignore_unavailable",
  "allow_no_indices",
  "expand_wildcards",
];
/** OpenSearch calls its runtime fields `derived`. */
const SCOPE_SECTIONS = ["pit", "runtime_mappings", "derived"];

/**
 * All that is known to mean the same beside a `knn` section as beside a query. A section breaks a
 * tie at the last place by chance, which would show in sorted pages, facets and post filters.
 */
const BESIDE_KNN_SECTION = new Set([
  ...SCOPE_PARAMETERS,
  ...["query", "size", "from"],
  ...["_source", "_source_includes", "_source_excludes", "fields", "docvalue_fields"],
  ...["stored_fields", "version", "seq_no_primary_term", "track_total_hits", "track_scores"],
  ...["runtime_mappings", "timeout", "filter_path", "pretty", "typed_keys", "index"],
  ...["rest_total_hits_as_int", "allow_partial_search_results", "request_cache"],
]);

/** One search or count, on its own or from a multi-search. */
export interface SearchRequest {
  /** `count` wherever the clause must become a query, and nothing else may be added. */
  kind: "search" | "count";
  caller: Caller;
  index?: string;
  parameters: Map<string, string>;
  body: Json;
  /** Whether what matches is deleted. */
  deletes?: boolean;
}

export function scopeOf({ caller, index, parameters }: SearchRequest, sections: Member[]): Scope {
  const copied = sections.filter(({ key }) => SCOPE_SECTIONS.includes(key));
  return {
    post: caller.post,
    index,
    parameters: Object.fromEntries(
      [...parameters].filter(([key]) => SCOPE_PARAMETERS.includes(key)),
    ),
    sections: Object.fromEntries(copied.map((part) => [part.key, new RawJson(textOf(part))])),
  };
}

function pageSize({ kind, parameters }: SearchRequest, sections: Member[]): number {
  // A reindex's `size` is that of its batches, which must not change what it copies.
  if (kind !== "search") return CLUSTER_DEFAULT_SIZE;
  const inBody = sections.find(({ key }) => key === "size");
  const size = Math.trunc(Number(parameters.get("size") ?? (inBody && stringOf(inBody))));
  return Number.isNaN(size) ? CLUSTER_DEFAULT_SIZE : size;
}

export function groupsWanted(request: SearchRequest, sections: Member[]): Groups | undefined {
  const collapse = sections.find(({ key }) => key === "collapse");
  const field = member(collapse, "field");
  return field && { field: stringOf(field), count: pageSize(request, sections) };
}

/** Never from the page number: under a sort, pages would then repeat and skip hits. */
export function defaultK(request: SearchRequest, sections: Member[]): number {
  const k = Math.max(DEFAULT_K, pageSize(request, sections));
  return Math.min(MAX_K, groupsWanted(request, sections) ? k * NEIGHBOURS_A_GROUP : k);
}

export function takesKnnSection({ kind, parameters, body }: SearchRequest): boolean {
  const keys = [...parameters.keys(), ...members(body).map(({ key }) => key)];
  // A `knn` section's filters give no `matched_queries`, and on 8.19 no `inner_hits`.
  const bytes = body.bytes.subarray(body.start, body.end);
  const reportsOnFilters = bytes.includes('"_name"') || bytes.includes('"inner_hits"');
  return kind === "search" && !reportsOnFilters && keys.every((key) => BESIDE_KNN_SECTION.has(key));
}
