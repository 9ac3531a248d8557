import type { QueryImages } from "../images/query-images.ts";
import { type Json, jsonIn, type Member, members, textOf } from "../proxy/json-spans.ts";
import { type Edit, RawJson, replace, splice, toJson } from "../proxy/splice.ts";
import { type Clause, invalidClause, readClause } from "./clause.ts";
import { type Found, findClauses, holdsClause } from "./find-clauses.ts";
import { bestSlotQuery, knnBySlot, type NeighbourSearch } from "./knn.ts";
import { findNeighbours, matching, type Scope } from "./neighbours.ts";
import type { Planner } from "./planner.ts";
import type { Plan } from "./plans.ts";
import { queryVector } from "./query-vector.ts";
import { defaultK, type SearchRequest, scopeOf, takesKnnSection } from "./search-request.ts";
import type { FindTarget } from "./targets.ts";

const MAX_CLAUSES = 16;

export interface Rewritten {
  body: Buffer;
  plans: Plan["name"][];
}

/** Undefined when the body holds no clause. Throws SyntaxError when it is malformed. */
export type Rewrite = (request: SearchRequest) => Promise<Rewritten | undefined>;

interface Parts {
  findTarget: FindTarget;
  images: QueryImages;
  planner: Planner;
}

const copyOf = (json: Json): RawJson => new RawJson(textOf(json));

/** The body with its edits made, and without the lines around it in a multi-search. */
function edited({ bytes, start, end }: Json, edits: Edit[]): Buffer {
  const before = { start: 0, end: start, text: "" };
  return splice(bytes, [before, ...edits, { start: end, end: bytes.length, text: "" }]);
}

function checkedClause({ clause: json, misplaced }: Found): Clause {
  if (misplaced) throw invalidClause(`cannot stand ${misplaced}`);
  const clause = readClause(json);
  if (clause.filter?.some(holdsClause)) throw invalidClause("cannot stand in its own [filter]");
  return clause;
}

/**
 * A `knn` query's `k` is per shard. So the neighbours are found first, and the clause becomes a
 * query for just those documents, which the cluster scores again where the score is used.
 */
async function substitute(
  scope: Scope,
  search: NeighbourSearch,
  { scored }: Found,
  { boost, _name }: Clause,
): Promise<object> {
  const neighbours = search.slots.length > 0 ? await findNeighbours(scope, search) : [];
  const these = matching(neighbours);
  if (!scored || neighbours.length === 0) return { bool: { filter: these, _name } };
  const k = neighbours.length;
  const plan: Plan = { name: "exact", depth: k };
  return bestSlotQuery({ ...search, k, required: [these], excluded: [], plan }, { boost, _name });
}

export function createClauseRewriter({ findTarget, images, planner }: Parts): Rewrite {
  async function neighbourSearch(
    request: SearchRequest,
    scope: Scope,
    found: Found,
    clause: Clause,
    k: number,
  ): Promise<NeighbourSearch> {
    const target = await findTarget(request.caller, scope, clause.profile);
    const vector = await queryVector(images, scope, target, clause);
    const required: unknown[] = [...found.required, ...(clause.filter ?? [])].map(copyOf);
    const excluded: unknown[] = found.excluded.map(copyOf);
    const filtered = required.length + excluded.length > 0;
    const plan = await planner.choose(target, { vector, k, filtered, exact: !!clause.exact });
    if (clause.id !== undefined) excluded.push({ ids: { values: [clause.id] } });
    // Another profile's index may have fields of the same names.
    if (clause.profile)
      required.push({ terms: { _index: target.indices.map(({ name }) => name) } });
    return { space: target.space, slots: target.slots, vector, k, required, excluded, plan };
  }

  return async function rewrite(request): Promise<Rewritten | undefined> {
    const { body } = request;
    const all = findClauses(body);
    if (all.length === 0) return undefined;
    if (all.length > MAX_CLAUSES)
      throw invalidClause(`stands over ${MAX_CLAUSES} times in one search`);
    const unwrapping = all.flatMap(({ query, unwrapped }) =>
      unwrapped ? [replace(query, unwrapped.toString().replaceAll("\n", " "))] : [],
    );
    if (unwrapping.length > 0)
      return rewrite({ ...request, body: jsonIn(edited(body, unwrapping)) });

    const clauses = all.map((found) => ({ found, clause: checkedClause(found) }));
    const sections = members(body);
    const scope = scopeOf(request, sections);
    const plans: Plan["name"][] = [];
    const edits = clauses.map(async ({ found, clause }): Promise<Edit> => {
      const k = clause.k ?? defaultK(request, sections);
      const search = await neighbourSearch(request, scope, found, clause, k);
      plans.push(search.plan.name);
      const inOneRequest =
        all.length === 1 && found.alone && search.slots.length === 1 && takesKnnSection(request);
      if (!inOneRequest) {
        return replace(found.query, toJson(await substitute(scope, search, found, clause)));
      }
      // The `knn` section counts `k` over all shards, which saves a request.
      const [knn] = knnBySlot(search);
      const { keyStart, end } = sections.find(({ key }) => key === "query") as Member;
      return { start: keyStart, end, text: `"knn":${toJson({ ...knn, boost: clause.boost })}` };
    });
    return { body: edited(body, await Promise.all(edits)), plans };
  };
}
