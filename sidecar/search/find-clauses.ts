/** Walks the places of a search body that hold queries, since a field may share the clause's name. */
import { LookalikeError } from "../errors.ts";
import { countOf } from "../proxy/count.ts";
import {
  elements,
  isNull,
  type Json,
  jsonIn,
  type Member,
  member,
  members,
  stringOf,
  textOf,
} from "../proxy/json-spans.ts";

/** Twice the cluster's default for `indices.query.bool.max_nested_depth`. */
const MAX_DEPTH = 60;
/** Each level of nesting passes over its bytes again, and nothing else is served meanwhile. */
const MAX_BYTES_TIMES_DEPTH = 400 * 1024 * 1024;
/** Fifty examples of 4,096 dimensions and a full `terms` query have 270,000. */
const MAX_VALUES = 1_000_000;
export const MAX_CLAUSES = 16;

export interface Found {
  /** The whole `{"lookalike": ...}` object. */
  query: Json;
  clause: Json;
  /** Queries of the enclosing `bool`s that every hit must match, and must not. */
  required: Json[];
  excluded: Json[];
  /** Under a `must_not`, the queries further out say nothing about the neighbours. */
  negated: boolean;
  /** Whether its score is used. */
  scored: boolean;
  /** Whether the search's query is this clause and filters, and nothing else. */
  alone: boolean;
  /** Why it cannot work where it stands. */
  misplaced?: string;
  /** Set when `query` is a `wrapper` instead: the JSON in it, which holds a clause. */
  unwrapped?: Buffer;
}

type Role = "scored" | "filter" | "negative" | "joined";

/** For each compound query, its keys that hold queries. */
const COMPOUNDS = new Map<string, Record<string, Role>>([
  ["constant_score", { filter: "filter" }],
  ["dis_max", { queries: "scored" }],
  ["boosting", { positive: "scored", negative: "negative" }],
  ["function_score", { query: "scored" }],
  ["script_score", { query: "scored" }],
  ["pinned", { organic: "scored" }],
  ["rule", { organic: "scored" }],
  ["hybrid", { queries: "scored" }],
  ["knn", { filter: "filter" }],
  ["nested", { query: "joined" }],
  ["has_child", { query: "joined" }],
  ["has_parent", { query: "joined" }],
]);

/** Surer than `mayHoldClause`, for refusing a body that is too large to look through. */
export const namesClause = (bytes: Buffer): boolean => bytes.includes('"lookalike":');

/** A body that cannot hold a clause is the cluster's to judge. */
function giveUp({ bytes, start, end }: Json, problem: string): never {
  if (!namesClause(bytes.subarray(start, end))) throw new SyntaxError(problem);
  throw new LookalikeError(
    "invalid_clause",
    `[lookalike] cannot stand in a search that ${problem}`,
  );
}

function checkDepth(json: Json, depth: number): void {
  const most = Math.min(MAX_DEPTH, Math.floor(MAX_BYTES_TIMES_DEPTH / json.bytes.length));
  if (depth > most) giveUp(json, `is nested over ${most} deep`);
}

function inRole(role: Role, found: Found[]): Found[] {
  for (const each of found) {
    each.alone = false;
    if (role !== "scored") each.scored = false;
    if (role === "negative") each.negated = true;
    if (role === "joined")
      each.misplaced = "inside a nested or join query: put it beside that query";
  }
  return found;
}

const inQueries = (json: Json | undefined, role: Role, depth = 0): Found[] =>
  inRole(
    role,
    elements(json).flatMap((query) => inQuery(query, depth + 1)),
  );

function inQuery(query: Json, depth: number): Found[] {
  checkDepth(query, depth);
  const [body, sibling] = members(query);
  if (!body) return [];
  const here: Found = {
    query,
    clause: body,
    required: [],
    excluded: [],
    negated: false,
    scored: true,
    alone: true,
  };
  if (sibling) {
    const misplaced = "beside another query in one object: combine them in a bool";
    return member(query, "lookalike") ? [{ ...here, misplaced }] : [];
  }
  if (body.key === "lookalike") return [here];
  if (body.key === "bool") return inBool(body, depth);
  if (body.key === "wrapper") {
    const encoded = member(body, "query");
    const unwrapped = Buffer.from(encoded ? stringOf(encoded) : "", "base64");
    return inQuery(jsonIn(unwrapped), depth + 1).length > 0 ? [{ ...here, unwrapped }] : [];
  }
  const roles = COMPOUNDS.get(body.key);
  if (!roles) return [];
  return members(body).flatMap((part) => {
    if (Object.hasOwn(roles, part.key)) return inQueries(part, roles[part.key] as Role, depth);
    if (part.key === "inner_hits") return inRole("joined", inOptions(part, depth + 1));
    if (part.key !== "functions") return [];
    return elements(part).flatMap((entry) => inQueries(member(entry, "filter"), "filter", depth));
  });
}

const OCCURRENCES = new Set(["must", "filter", "should", "must_not"]);

function inBool(bool: Json, depth: number): Found[] {
  const parts = members(bool)
    .filter((part) => !isNull(part))
    .map((part) => (part.key === "mustNot" ? { ...part, key: "must_not" } : part));
  const children = parts
    .filter(({ key }) => OCCURRENCES.has(key))
    .flatMap((part) =>
      elements(part).map((query) => ({ occur: part.key, query, found: inQuery(query, depth + 1) })),
    );
  const all = children.flatMap(({ found }) => found);
  // None has anything to learn here, or there are so many that the search is refused.
  if (all.length === 0 || all.length > MAX_CLAUSES) return all;
  const ordinary = (...occurs: string[]): Json[] =>
    children
      .filter(({ occur, found }) => occurs.includes(occur) && found.length === 0)
      .map(({ query }) => query);
  const [required, excluded] = [ordinary("must", "filter"), ordinary("must_not")];
  const minimum = parts.find(({ key }) => key === "minimum_should_match");
  const choices = children.filter(({ occur }) => occur === "should");
  // The usual way to write a facet's "or". It must hold, just as a filter must.
  if (minimum && choices.length > 0 && choices.every(({ found }) => found.length === 0)) {
    const should = choices.map(({ query }) => textOf(query)).join();
    const either = `{"bool":{"filter":{"match_all":{}},"should":[${should}],"minimum_should_match":${textOf(minimum)}}}`;
    required.push(jsonIn(Buffer.from(either)));
  }
  const scoring = children.filter(({ occur }) => occur === "must" || occur === "should");
  const plain =
    scoring.length === 1 &&
    parts.every(({ key }) => OCCURRENCES.has(key) || key === "adjust_pure_negative");

  return children.flatMap(({ occur, found }) => {
    if (occur === "must_not") return inRole("negative", found);
    if (occur === "filter") inRole("filter", found);
    for (const each of found) {
      each.alone &&= plain && (occur === "must" || children.length === 1);
      if (each.negated) continue;
      each.required = each.required.concat(required);
      each.excluded = each.excluded.concat(excluded);
    }
    return found;
  });
}

function nestedIn(parts: Member[], depth: number, visit: (part: Member) => Found[]): Found[] {
  for (const part of parts) checkDepth(part, depth);
  return parts.flatMap(visit);
}

/** Highlighters and nested sorts, wherever hits are asked for. */
function inOptions(options: Json, depth: number): Found[] {
  return nestedIn(elements(options).flatMap(members), depth, (part) => {
    if (part.key === "highlight_query") return inQueries(part, "filter", depth);
    const filter = part.key === "nested" ? member(part, "filter") : undefined;
    return [...inQueries(filter, "joined", depth), ...inOptions(part, depth + 1)];
  });
}

function inAggregations(aggregations: Json, depth: number): Found[] {
  return nestedIn(members(aggregations).flatMap(members), depth, (part) => {
    if (part.key === "aggs" || part.key === "aggregations") return inAggregations(part, depth + 1);
    if (part.key === "filter") return inQueries(part, "filter");
    if (part.key === "top_hits") return inOptions(part, depth + 1);
    if (part.key === "filters" || part.key === "adjacency_matrix") {
      const filters = member(part, "filters");
      const named = members(filters);
      const queries = named.length > 0 ? named : elements(filters);
      return queries.flatMap((query) => inQueries(query, "filter"));
    }
    return part.key === "meta" ? [] : inQueries(member(part, "background_filter"), "filter");
  });
}

function inRetriever(retriever: Json, depth: number): Found[] {
  const inner = (json: Json): Found[] => inRetriever(member(json, "retriever") ?? json, depth + 1);
  const parts = members(retriever).flatMap(members);
  const filters = elements(parts.find(({ key }) => key === "filter"));
  const found = nestedIn(parts, depth, (part) => {
    if (part.key === "query") return inQueries(part, "scored");
    if (part.key === "rescore") return inSection(part);
    return part.key === "retriever" || part.key === "retrievers"
      ? elements(part).flatMap(inner)
      : [];
  });
  const inFilters = filters.map((filter) => inQueries(filter, "filter"));
  if (found.length > MAX_CLAUSES) return found;
  const ordinary = filters.filter((_, at) => inFilters[at]?.length === 0);
  for (const each of found) if (!each.negated) each.required = each.required.concat(ordinary);
  return [...found, ...inFilters.flat()];
}

function inSection(section: Member): Found[] {
  switch (section.key) {
    case "query":
      return inQuery(section, 0);
    case "post_filter":
      return inQueries(section, "filter");
    case "knn":
      return elements(section).flatMap((knn) => inQueries(member(knn, "filter"), "filter"));
    case "rescore":
      return elements(section).flatMap((rescore) =>
        inQueries(member(member(rescore, "query"), "rescore_query"), "scored"),
      );
    case "aggs":
    case "aggregations":
      return inAggregations(section, 0);
    case "highlight":
    case "sort":
    case "collapse":
      return inOptions(section, 0);
    case "sub_searches":
      return elements(section).flatMap((search) => inQueries(member(search, "query"), "scored"));
    case "retriever":
      return inRetriever(section, 0);
    default:
      return [];
  }
}

/** The last sign is how an escape of one of the name's letters starts. */
export const mayHoldClause = (bytes: Buffer): boolean =>
  ['"lookalike"', '"wrapper"', "\\u006"].some((sign) => bytes.includes(sign));

/** Throws SyntaxError on malformed JSON. */
export function findClauses(body: Json): Found[] {
  const bytes = body.bytes.subarray(body.start, body.end);
  if (!mayHoldClause(bytes)) return [];
  if (bytes.length > MAX_VALUES && countOf(bytes, ",", MAX_VALUES) === MAX_VALUES)
    giveUp(body, `has over ${MAX_VALUES} values`);
  return members(body).flatMap(inSection);
}

export const holdsClause = (query: Json): boolean => inQuery(query, 0).length > 0;
