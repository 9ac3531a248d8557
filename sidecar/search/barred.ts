/** Refuses the clause where it cannot be rewritten, in better words than the cluster has. */
import type { Exchange } from "../proxy/exchange.ts";
import {
  elements,
  isArray,
  isString,
  type Json,
  jsonIn,
  type Member,
  member,
  members,
  stringOf,
  unlessMalformed,
} from "../proxy/json-spans.ts";
import type { Barred } from "../proxy/routes.ts";
import { holdsClause, mayHoldClause } from "./find-clauses.ts";
import { invalidClause } from "./keys.ts";
import { bodyOf } from "./searches.ts";

/** The cluster refuses the clause too, so a larger or deeper body is not worth the search. */
const MAX_BYTES = 1024 * 1024;
const MAX_DEPTH = 12;

const QUERIES = new Set(["query", "filter", "index_filter", "post_filter"]);
/** Their keys are the shop's own. */
const NO_QUERIES = new Set(["mappings", "settings", "_meta", "metadata"]);
/** A template, or a role's query, may be text that is not JSON until it is filled in. */
const CLAUSE_IN_TEXT =
  /(?<!"(?:terms|params)"\s?:\s?)\{\s*"lookalike"\s*:\s*\{\s*"(?:url|image|id|vector|text|like|k|mode)"/;

const REASONS: Record<Barred, string> = {
  stored: "cannot be stored in the cluster, which would run it without Lookalike",
  unsupported: "is not supported by this endpoint: use _search, _msearch or _count",
};

/** A parameter may be a list of anything. */
const isClause = (json: Json): boolean =>
  elements(json).some(
    (query) => holdsClause(query) && members(member(query, "lookalike") ?? query).length > 0,
  );

function inMember(part: Member, depth: number): boolean {
  const { key } = part;
  if (NO_QUERIES.has(key)) return false;
  if (isString(part))
    return (key === "source" || key === "query") && CLAUSE_IN_TEXT.test(stringOf(part));
  if (key === "params") return members(part).some(isClause);
  return (QUERIES.has(key) && isClause(part)) || within(part, depth + 1);
}

function within(json: Json, depth: number): boolean {
  if (depth > MAX_DEPTH) return false;
  if (isArray(json)) return elements(json).some((each) => within(each, depth + 1));
  return members(json).some((part) => inMember(part, depth));
}

/** The one document, or each line of a multi-search. */
function documentsIn(bytes: Buffer, inLines: boolean): Buffer[] {
  return inLines ? `${bytes}`.split("\n").map((line) => Buffer.from(line)) : [bytes];
}

export async function refuseClause(exchange: Exchange, barred: Barred): Promise<void> {
  const { bytes } = await bodyOf(exchange);
  if (!bytes || bytes.length > MAX_BYTES) return;
  if (!bytes.includes("lookalike") && !mayHoldClause(bytes)) return;
  const documents = documentsIn(bytes, /\/_msearch\//.test(`${exchange.request.url}`));
  if (documents.some((each) => unlessMalformed(() => within(jsonIn(each), 0))))
    throw invalidClause(REASONS[barred]);
}
