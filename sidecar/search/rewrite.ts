import { type Json, jsonIn, type Member, members } from "../proxy/json-spans.ts";
import { type Edit, replace, splice, toJson } from "../proxy/splice.ts";
import { type Clause, readClause } from "./clause.ts";
import { type Parts, prepareSearch } from "./clause-search.ts";
import { checkExampleCount } from "./examples.ts";
import { type Found, findClauses, holdsClause, MAX_CLAUSES } from "./find-clauses.ts";
import { invalidClause } from "./keys.ts";
import { bestSlotQuery, knnBySlot, type NeighbourSearch } from "./knn.ts";
import { nearest, nearestGroups } from "./neighbourhood.ts";
import { matching, type Neighbour } from "./neighbours.ts";
import type { Plan } from "./plans.ts";
import {
  defaultK,
  groupsWanted,
  type SearchRequest,
  scopeOf,
  takesKnnSection,
} from "./search-request.ts";

export interface Rewritten {
  body: Buffer;
  plans: Plan["name"][];
}

/** Undefined when the body holds no clause. Throws SyntaxError when it is malformed. */
export type Rewrite = (request: SearchRequest) => Promise<Rewritten | undefined>;

/** The body with its edits made, and without the lines around it in a multi-search. */
function edited({ bytes, start, end }: Json, edits: Edit[]): Buffer {
  const before = { start: 0, end: start, text: "" };
  return splice(bytes, [before, ...edits, { start: end, end: bytes.length, text: "" }]);
}

function checkedClause(
  { clause: json, misplaced, negated }: Found,
  { deletes }: SearchRequest,
): Clause {
  if (misplaced) throw invalidClause(`cannot stand ${misplaced}`);
  const clause = readClause(json);
  if (clause.filter?.some(holdsClause)) throw invalidClause("cannot stand in its own [filter]");
  // The nearest match however far away they are, and under `must_not` all but the nearest go.
  if (deletes && clause.k === undefined && (negated || clause.min_similarity === undefined))
    throw invalidClause(`needs [k]${negated ? "" : " or [min_similarity]"} in a delete by query`);
  return clause;
}

/**
 * A `knn` query's `k` is per shard. So the neighbours are found first, and the clause becomes a
 * query for just those documents, which the cluster scores again where the score is used.
 */
function substitute(
  neighbours: Neighbour[],
  search: NeighbourSearch,
  { scored }: Found,
  { boost, _name }: Clause,
): object {
  const these = matching(neighbours);
  if (!scored || neighbours.length === 0) return { bool: { filter: these, _name } };
  const k = neighbours.length;
  const plan: Plan = { name: "exact", depth: k };
  const again = { ...search, minSimilarity: undefined, k, required: [these], excluded: [], plan };
  return bestSlotQuery(again, { boost, _name });
}

export function createClauseRewriter(parts: Parts): Rewrite {
  return async function rewrite(request): Promise<Rewritten | undefined> {
    const { body } = request;
    const all = findClauses(body);
    if (all.length === 0) return undefined;
    const { timer } = request.caller;
    // One photo makes a photo search of a whole multi-search.
    if (timer.kind !== "photo_search") timer.kind = "vector_search";
    if (all.length > MAX_CLAUSES)
      throw invalidClause(`stands over ${MAX_CLAUSES} times in one search`);
    const unwrapping = all.flatMap(({ query, unwrapped }) =>
      unwrapped ? [replace(query, unwrapped.toString().replaceAll("\n", " "))] : [],
    );
    if (unwrapping.length > 0)
      return rewrite({ ...request, body: jsonIn(edited(body, unwrapping)) });

    const clauses = all.map((found) => ({ found, clause: checkedClause(found, request) }));
    const examples = clauses.flatMap(({ clause }) => clause.examples);
    if (examples.some(({ url, image, text }) => url ?? image ?? text)) timer.kind = "photo_search";
    checkExampleCount(examples.length);
    const sections = members(body);
    const scope = scopeOf(request, sections);
    const plans: Plan["name"][] = [];
    const edits = clauses.map(async ({ found, clause }): Promise<Edit> => {
      const searchWith = await prepareSearch(parts, request.caller, scope, { found, clause });
      const search = await searchWith(clause.k ?? defaultK(request, sections));
      plans.push(search.plan.name);
      const oneKnn = search.slots.length === 1 && !search.dialects.includes("script");
      const inOneRequest = all.length === 1 && found.alone && oneKnn && takesKnnSection(request);
      if (!inOneRequest) {
        const groups = clause.k === undefined && !found.negated && groupsWanted(request, sections);
        const neighbours = await (groups
          ? nearestGroups(scope, searchWith, search, groups)
          : nearest(scope, search));
        return replace(found.query, toJson(substitute(neighbours, search, found, clause)));
      }
      const knn = toJson({ ...knnBySlot(search)[0], boost: clause.boost });
      const { keyStart, end } = sections.find(({ key }) => key === "query") as Member;
      // The `knn` section counts `k` over all shards, which saves a request but costs a phase.
      // 9.2's query ignores `k` on a field of floats.
      const asQuery = search.oneShard && !search.vectorField;
      const text = asQuery ? `"query":{"knn":${knn}}` : `"knn":${knn}`;
      return { start: keyStart, end, text };
    });
    return { body: edited(body, await Promise.all(edits)), plans };
  };
}
