/** Walks the places of a search body that hold queries, since a field may share the clause's name. */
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
  ["knn", { filter: "filter" }],
  ["nested", { query: "joined" }],
  ["has_child", { query: "joined" }],
  ["has_parent", { query: "joined" }],
]);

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
  if (depth > MAX_DEPTH) throw new SyntaxError("queries are nested too deeply");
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
  if (depth > MAX_DEPTH) throw new SyntaxError("nested too deeply");
  return parts.flatMap(visit);
}

function inAggregations(aggregations: Json, depth: number): Found[] {
  return nestedIn(members(aggregations).flatMap(members), depth, (part) => {
    if (part.key === "aggs" || part.key === "aggregations") return inAggregations(part, depth + 1);
    if (part.key === "filter") return inQueries(part, "filter");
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
    return part.key === "retriever" || part.key === "retrievers"
      ? elements(part).flatMap(inner)
      : [];
  });
  const inFilters = filters.map((filter) => inQueries(filter, "filter"));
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
    case "highlight": {
      const fields = elements(member(section, "fields")).flatMap(members);
      return [section, ...fields].flatMap((part) =>
        inQueries(member(part, "highlight_query"), "filter"),
      );
    }
    case "retriever":
      return inRetriever(section, 0);
    default:
      return [];
  }
}

/** Throws SyntaxError on malformed JSON. */
export function findClauses(body: Json): Found[] {
  const bytes = body.bytes.subarray(body.start, body.end);
  const mayHoldOne = ['"lookalike"', '"wrapper"', "\\u006"].some((sign) => bytes.includes(sign));
  return mayHoldOne ? members(body).flatMap(inSection) : [];
}

export const holdsClause = (query: Json): boolean => inQuery(query, 0).length > 0;
