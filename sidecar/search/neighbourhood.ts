/** Decides which products match, so that every page, facet and replica agrees on them. */
import { ClusterRefusal } from "../proxy/caller.ts";
import { MAX_K } from "./clause.ts";
import type { SearchWithK } from "./clause-search.ts";
import type { NeighbourSearch } from "./knn.ts";
import { findNeighbours, type Neighbour, type Scope } from "./neighbours.ts";

/** Enough to see the end of a tie among one product's sizes without asking again. */
const SPARE = 20;
const MAX_TIED = 1_000;
/** Float32 sums differ in their last bits with the order in which the cluster adds them. */
const SAME_SCORE = 2.5e-7;
const WIDENING = 4;

/** The groups that the first page of a collapsed search needs. */
export interface Groups {
  field: string;
  count: number;
}

/** Looking beyond `k` must not fail a search whose own `k` fits the index's result window. */
function passOverWindow(error: unknown): undefined {
  if (error instanceof ClusterRefusal && error.body.includes("max_result_window")) return undefined;
  throw error;
}

const compare = (a: string, b: string): number => Number(a > b) - Number(a < b);

/**
 * The nearest `k`. A tie at the last place goes to the lowest ids: the cluster would go by its own
 * document numbers, which differ between replicas and change with every update.
 */
export async function nearest(
  scope: Scope,
  search: NeighbourSearch,
  field?: string,
): Promise<Neighbour[]> {
  if (search.slots.length === 0) return [];
  const { k } = search;
  const beyond = (extra: number, minSimilarity = search.minSimilarity): Promise<Neighbour[]> =>
    findNeighbours(scope, { ...search, k: Math.min(MAX_K, k + extra), minSimilarity }, field);

  let found = (await beyond(SPARE).catch(passOverWindow)) ?? (await beyond(0));
  const last = found[k - 1]?._score;
  if (last === undefined) return found;
  const ties = ({ _score }: Neighbour): boolean => Math.abs(_score - last) <= SAME_SCORE;
  if (found.slice(k + SPARE - 1).some(ties)) {
    found = (await beyond(MAX_TIED, 2 * last - 1).catch(passOverWindow)) ?? found;
  }
  const closer = found.filter((each) => each._score > last && !ties(each));
  const tied = found
    .filter(ties)
    .sort((a, b) => compare(a._id, b._id) || compare(a._index, b._index));
  return [...closer, ...tied].slice(0, k);
}

/** Widens `k` until the neighbours hold the groups, or there are no more. */
export async function nearestGroups(
  scope: Scope,
  searchWith: SearchWithK,
  search: NeighbourSearch,
  groups: Groups,
): Promise<Neighbour[]> {
  const { field, count } = groups;
  const found = await nearest(scope, search, field);
  const values = new Set(found.map(({ fields }) => fields?.[field]?.[0]));
  if (values.size >= count || found.length < search.k || search.k === MAX_K) return found;
  const wider = await searchWith(Math.min(MAX_K, search.k * WIDENING));
  return (await nearestGroups(scope, searchWith, wider, groups).catch(passOverWindow)) ?? found;
}
