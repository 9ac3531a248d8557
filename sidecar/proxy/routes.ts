import { unescape as percentDecode } from "node:querystring";
import type { WriteAction } from "./ndjson.ts";

/** Why a query in the request's body cannot be rewritten. */
export type Barred = "stored" | "unsupported";

export type SearchKind = "search" | "count" | "explain" | "reindex" | "rank_eval";

export type Route =
  /** `nodes` may tell a client where the nodes are. */
  | { kind: "product" | "nodes" }
  | { kind: "write"; action: WriteAction; index: string; id?: string }
  /** `count` stands for every endpoint that takes a bare query and returns no documents. */
  | { kind: "bulk" | "msearch" | SearchKind; index?: string }
  /** The reply may hold documents. */
  | { kind: "read"; index?: string; barred?: Barred }
  /** May change what a name stands for. `index` is set when one is being created. */
  | { kind: "topology"; index?: string; barred?: Barred }
  | { kind: "other"; barred?: Barred };

const OTHER: Route = { kind: "other" };

const READS = new Set(["_mget", "_source", "_termvectors", "_mtermvectors"]);
const OTHER_SEARCHES = new Set(["_knn_search", "_eql", "_fleet", "_rollup_search"]);
const OTHER_QUERIES = new Set([
  ...["_field_caps", "_terms_enum", "_pit", "_mvt", "_graph"],
  ...["_render", "_sql", "_query"],
]);
const TOPOLOGY = new Set([
  ...["_alias", "_aliases", "_rollover", "_data_stream"],
  ...["_clone", "_shrink", "_split"],
]);
const STORES = new Set([
  ...["_template", "_index_template", "_component_template", "_scripts"],
  ...["_transform", "_watcher", "_enrich"],
]);
/** Under `_nodes`. They can be large, and hold no address to connect to. */
const NODE_REPORTS = new Set(["stats", "usage", "hot_threads"]);

/**
 * Matches by position, as the cluster does: `/i/_doc/_search` is a document. Endpoint names are
 * compared undecoded, and names and ids are decoded once, with `+` left alone. A path's
 * variables are parameters like any other to the cluster, so the query string may give those it lacks.
 */
export function matchRoute(method: string, target: string): Route {
  const parts = (target.split("?", 1)[0] ?? "").split("/").slice(1);
  while (parts.at(-1) === "") parts.pop();
  const first = parts[0];
  if (first === undefined) return OTHER;
  const named = !first.startsWith("_") || first.startsWith("_all");
  // `//_search`, from a base URL that ends in a slash, searches every index.
  const index = (named ? percentDecode(first) : parametersOf(target).get("index")) || undefined;
  const [endpoint, ...rest] = named ? parts.slice(1) : parts;

  if (endpoint === "_lookalike") return { kind: "product" };
  if (named && index !== undefined && rest.length <= 1) {
    if (rest[0] === undefined && endpoint === "_doc" && method === "POST")
      return postedDocument(index, parametersOf(target));
    const action = rest[0] !== undefined && writeAction(method, endpoint);
    if (action) return { kind: "write", action, index, id: rest[0] && percentDecode(rest[0]) };
  }
  const sends = method === "PUT" || method === "POST";
  if (endpoint === undefined) {
    if (method === "PUT") return { kind: "topology", index, barred: "stored" };
    return method === "DELETE" ? { kind: "topology" } : OTHER;
  }
  if (endpoint === "_bulk") return sends && rest.length === 0 ? { kind: "bulk", index } : OTHER;
  const reading = (method === "GET" || method === "POST") && read(method, index, endpoint, rest);
  if (reading) return reading;
  if (!sends && method !== "DELETE") return OTHER;
  if (TOPOLOGY.has(endpoint)) return { kind: "topology", barred: "stored" };
  if (endpoint === "_mapping" || (endpoint === "_snapshot" && rest[2] === "_restore"))
    return { kind: "topology" };
  const stores = STORES.has(endpoint) || (endpoint === "_security" && rest[0] === "role");
  return stores ? { kind: "other", barred: "stored" } : OTHER;
}

function read(
  method: string,
  index: string | undefined,
  endpoint: string,
  rest: string[],
): Route | undefined {
  const bare = rest.length === 0;
  const barred = rest[0] === "template" ? "unsupported" : undefined;
  switch (endpoint) {
    case "_search":
    case "_async_search":
      return bare ? { kind: "search", index } : { kind: "read", index, barred };
    // The body of a multi-search or a multi-get may name other indices than the path does.
    case "_msearch":
      return bare ? { kind: "msearch", index } : { kind: "read", barred };
    case "_count":
    case "_delete_by_query":
    case "_update_by_query":
      return bare ? { kind: "count", index } : undefined;
    case "_validate":
      return { kind: "count", index };
    case "_explain":
      return { kind: "explain", index };
    case "_reindex":
      return bare ? { kind: "reindex" } : undefined;
    case "_rank_eval":
      return { kind: "rank_eval", index };
    case "_doc":
      return method === "GET" ? { kind: "read", index } : undefined;
    case "_nodes":
      return rest.some((part) => NODE_REPORTS.has(part)) ? undefined : { kind: "nodes" };
    case "_application":
      return rest[2] === "_search" ? { kind: "read", barred: "unsupported" } : undefined;
  }
  if (READS.has(endpoint))
    return { kind: "read", index: endpoint.startsWith("_m") ? undefined : index };
  if (OTHER_SEARCHES.has(endpoint)) return { kind: "read", barred: "unsupported" };
  return OTHER_QUERIES.has(endpoint) ? { kind: "other", barred: "unsupported" } : undefined;
}

function postedDocument(index: string, parameters: Map<string, string>): Route {
  const id = parameters.get("id");
  const overwrites = id !== undefined && /^index$/i.test(parameters.get("op_type") ?? "");
  return { kind: "write", action: overwrites ? "index" : "create", index, id };
}

function writeAction(method: string, endpoint: string | undefined): WriteAction | undefined {
  if (endpoint === "_doc" && method === "DELETE") return "delete";
  if (endpoint === "_update" && method === "POST") return "update";
  if (method !== "PUT" && method !== "POST") return undefined;
  if (endpoint === "_doc") return "index";
  return endpoint === "_create" ? "create" : undefined;
}

/** As the cluster reads them: `;` separates too, `#` ends them, and the last of a name wins. */
export function parametersOf(target: string): Map<string, string> {
  const at = target.indexOf("?");
  if (at < 0) return new Map();
  const [query = ""] = target.slice(at).split("#", 1);
  return new Map(new URLSearchParams(query.replaceAll(";", "&")));
}
