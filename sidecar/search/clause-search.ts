import type { QueryImages } from "../images/query-images.ts";
import type { Timer } from "../metrics/timer.ts";
import { dialectsOf } from "../profiles/dialect.ts";
import type { Caller } from "../proxy/caller.ts";
import { type Json, textOf } from "../proxy/json-spans.ts";
import { RawJson } from "../proxy/splice.ts";
import type { Clause, Mode } from "./clause.ts";
import { type Example, idsAmong } from "./examples.ts";
import type { Found } from "./find-clauses.ts";
import type { Filter, NeighbourSearch } from "./knn.ts";
import type { Scope } from "./neighbours.ts";
import type { Planner } from "./planner.ts";
import { exactPlan } from "./plans.ts";
import { queryVector } from "./query-vector.ts";
import type { RecentSearches } from "./recent-searches.ts";
import type { FindTarget, Target } from "./targets.ts";

/** Where a mode other than `similar` looks, for what, and among which products. */
export interface StyleSearch extends Filter {
  vectorField: string;
  vector: Float32Array;
}

export type FindStyleSearch = (wish: {
  scope: Scope;
  target: Target;
  examples: Example[];
  mode: Exclude<Mode, "similar">;
  timer: Timer;
}) => Promise<StyleSearch>;

export interface Parts {
  findStyleSearch: FindStyleSearch;
  findTarget: FindTarget;
  images: QueryImages;
  planner: Planner;
  recentSearches: RecentSearches;
}

export type SearchWithK = (k: number) => Promise<NeighbourSearch>;

const copyOf = (json: Json): RawJson => new RawJson(textOf(json));

/** Checks the caller's rights and gets the query's vector, once. The plan depends on `k`. */
export async function prepareSearch(
  { findTarget, findStyleSearch, images, planner, recentSearches }: Parts,
  caller: Caller,
  scope: Scope,
  { found, clause }: { found: Found; clause: Clause },
): Promise<SearchWithK> {
  const target = await findTarget(caller, scope, clause);
  const { examples, mode = "similar" } = clause;
  const { timer } = caller;
  const style =
    mode === "similar"
      ? undefined
      : await findStyleSearch({ scope, target, examples, mode, timer });
  const vector = style?.vector ?? (await queryVector(images, scope, target, examples, timer));
  const required: unknown[] = [...found.required, ...(clause.filter ?? [])].map(copyOf);
  const excluded: unknown[] = found.excluded.map(copyOf);
  const filter = { required: [...required], excluded: [...excluded] };
  const narrowed = target.filtered || required.length + excluded.length > 0;
  const view = { scope, filter, identity: caller.identity };
  const narrowing = narrowed ? view : undefined;
  const ids = idsAmong(clause.examples);
  if (!clause.exact && !style)
    recentSearches.offer(target, scope, { vector, filter, leftOut: ids });
  if (ids.length > 0) excluded.push({ ids: { values: ids } });
  // Another profile's index may have fields of the same names.
  if (clause.profile) required.push({ terms: { _index: target.indices.map(({ name }) => name) } });

  const { space, slots, oneShard } = target;
  const dialects = dialectsOf(target.indices);
  const minSimilarity = clause.min_similarity;
  const where = { space, slots, dialects, oneShard, minSimilarity, required, excluded };
  if (style) {
    required.push(...style.required);
    excluded.push(...style.excluded);
    const search = { ...style, ...where };
    // The field holds floats, so a scan of it is exact as it stands.
    return async (k) => ({ ...search, k, plan: { name: "exact", depth: k } });
  }
  return async (k) => {
    const wish = { vector, k, narrowing, caller: view, pinned: scope.sections?.pit !== undefined };
    const plan = clause.exact ? exactPlan : await planner.choose(target, wish);
    return { ...where, vector, k, plan };
  };
}
