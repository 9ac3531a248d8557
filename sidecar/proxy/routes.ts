import { unescape as percentDecode } from "node:querystring";
import type { WriteAction } from "./ndjson.ts";

export type Route =
  | { kind: "product" | "other" }
  | { kind: "write"; action: WriteAction; index: string; id?: string }
  | { kind: "bulk" | "search" | "count" | "msearch"; index?: string }
  /** The reply may hold documents. */
  | { kind: "read"; index?: string }
  /** May change what a name stands for. `index` is set when one is being created. */
  | { kind: "topology"; index?: string };

const OTHER: Route = { kind: "other" };
const READS = new Set([
  "_mget",
  "_source",
  "_explain",
  "_termvectors",
  "_mtermvectors",
  "_async_search",
  "_knn_search",
  "_eql",
]);
const TOPOLOGY = new Set(["_alias", "_aliases", "_rollover", "_mapping", "_data_stream"]);

/**
 * Matches by position, as the cluster does: `/i/_doc/_search` is a document. Endpoint names are
 * compared undecoded, and names and ids are decoded once, with `+` left alone.
 */
export function matchRoute(method: string, target: string): Route {
  const parts = (target.split("?", 1)[0] ?? "").split("/").slice(1);
  while (parts.at(-1) === "") parts.pop();
  const first = parts[0];
  if (first === undefined) return OTHER;
  const named = !first.startsWith("_") || first.startsWith("_all");
  const index = named ? percentDecode(first) : undefined;
  const [endpoint, rawId, ...extra] = named ? parts.slice(1) : parts;
  const id = rawId === undefined ? undefined : percentDecode(rawId);
  const reads = method === "GET" || method === "POST";
  const sends = method === "PUT" || method === "POST";

  if (endpoint === "_lookalike") return { kind: "product" };
  if (index !== undefined && extra.length === 0) {
    const action = writeAction(method, endpoint, id !== undefined);
    if (action) return { kind: "write", action, index, id };
  }
  switch (endpoint) {
    case "_bulk":
      return sends && id === undefined ? { kind: "bulk", index } : OTHER;
    case "_count":
      return reads && id === undefined ? { kind: "count", index } : OTHER;
    case "_search":
      return reads ? { kind: id === undefined ? "search" : "read", index } : OTHER;
    case "_msearch":
      return reads ? (id === undefined ? { kind: "msearch", index } : { kind: "read" }) : OTHER;
    case "_doc":
      return method === "GET" ? { kind: "read", index } : OTHER;
    case undefined:
      if (method === "PUT") return { kind: "topology", index };
      return method === "DELETE" ? { kind: "topology" } : OTHER;
  }
  if (READS.has(endpoint) && reads) {
    // The body of a multi-get may name other indices than the path does.
    return { kind: "read", index: endpoint.startsWith("_m") ? undefined : index };
  }
  return TOPOLOGY.has(endpoint) && (sends || method === "DELETE") ? { kind: "topology" } : OTHER;
}

function writeAction(
  method: string,
  endpoint: string | undefined,
  hasId: boolean,
): WriteAction | undefined {
  if (!hasId) return endpoint === "_doc" && method === "POST" ? "create" : undefined;
  if (endpoint === "_doc" && method === "DELETE") return "delete";
  if (endpoint === "_update" && method === "POST") return "update";
  if (method !== "PUT" && method !== "POST") return undefined;
  if (endpoint === "_doc") return "index";
  return endpoint === "_create" ? "create" : undefined;
}

/** As the cluster reads them: `;` separates too, and the last of a repeated name wins. */
export function parametersOf(target: string): Map<string, string> {
  const at = target.indexOf("?");
  return new Map(at < 0 ? [] : new URLSearchParams(target.slice(at + 1).replaceAll(";", "&")));
}
