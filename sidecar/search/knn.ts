/** How a search for neighbours is spelt: with `knn`, or with a script in its place. */
import type { Dialect } from "../cluster/engine.ts";
import { vectorFields } from "../profiles/dialect.ts";
import { quickJson } from "../profiles/quick-json.ts";
import { type Space, slotField } from "../profiles/stored-shape.ts";
import { RawJson } from "../proxy/splice.ts";
import { type Codebook, firstPosition } from "../tokens/codebook.ts";
import { roundedVector } from "../tokens/vectors.ts";
import type { Plan } from "./plans.ts";
import { type Scoring, scriptScore } from "./script.ts";

/** Stored vectors are rounded, so a photo's cosine with itself may fall just short of 1. */
const ROUNDING = 5e-6;

export interface Filter {
  required: unknown[];
  excluded: unknown[];
}

export interface NeighbourSearch extends Filter {
  space: Space;
  slots: string[];
  /** Of the indices that are searched. */
  dialects: Dialect[];
  oneShard?: boolean;
  /** Searched in place of the slots, as one vector for the whole product. */
  vectorField?: string;
  vector: ArrayLike<number>;
  k: number;
  /** A cosine. */
  minSimilarity?: number;
  plan: Plan;
}

export const filterQuery = ({ required, excluded }: Filter): object => ({
  bool: { filter: required, must_not: excluded },
});

/** Of no queries, it matches nothing. */
export const anyOf = (should: object[]): object =>
  should.length > 0 ? { bool: { should } } : { match_none: {} };

export const hasVector = (space: Pick<Space, "id">, slot: string): object =>
  anyOf(vectorFields(space, slot).map((field) => ({ exists: { field } })));

export const hasAnyVector = (space: Space, slots: string[]): object =>
  anyOf(slots.map((slot) => hasVector(space, slot)));

export const hasTokens = (space: Space, slot: string, codebook: Codebook): object => ({
  range: { [slotField(space, slot, "tokens")]: firstPosition(codebook) },
});

/** Products with an image that the codebook has not encoded. */
export const lacksTokens = (space: Space, slots: string[], codebook: Codebook): object =>
  anyOf(
    slots.map((slot) => ({
      bool: { filter: hasVector(space, slot), must_not: hasTokens(space, slot, codebook) },
    })),
  );

function candidates(space: Space, slot: string, { probes }: Plan): unknown[] {
  if (!probes) return [];
  const field = slotField(space, slot, "tokens");
  const positions = probes.tokens.map((tokens) => ({
    terms: { [field]: new RawJson(`[${tokens}]`) },
  }));
  const probed = { bool: { should: positions, minimum_should_match: probes.t } };
  // An image that this codebook did not encode is always a candidate.
  const unencoded = { bool: { must_not: hasTokens(space, slot, probes.codebook) } };
  return [{ bool: { should: [probed, unencoded] } }];
}

/** One for each slot. The same object serves as a `knn` query and as a `knn` section. */
export function knnBySlot(search: NeighbourSearch): Scoring[] {
  const { space, k, minSimilarity, required, excluded, plan } = search;
  const vector = new RawJson(quickJson(roundedVector(search.vector)));
  const exclusions = excluded.length > 0 ? [{ bool: { must_not: excluded } }] : [];
  const slots = search.vectorField ? search.slots.slice(0, 1) : search.slots;
  return slots.map((slot) => ({
    field: search.vectorField ?? slotField(space, slot, "vector"),
    query_vector: vector,
    k,
    num_candidates: k,
    // Always rescored: int8 scores change when segments merge, and 9.2 ignores `k` without it.
    rescore_vector: { oversample: Math.max(1, plan.depth / k) },
    // The cluster applies this after rescoring.
    similarity: minSimilarity === undefined ? undefined : minSimilarity - ROUNDING,
    filter: [...required, ...exclusions, ...candidates(space, slot, plan)],
  }));
}

/** Each matches nothing in an index of the other dialect. */
const QUERIES: Record<Dialect, (scoring: Scoring) => object> = {
  knn: (knn) => ({ knn }),
  script: scriptScore,
};

/** Scores a product by its best image. Matches the nearest `k` at least, and may match many more. */
export function bestSlotQuery(search: NeighbourSearch, options: object = {}): object {
  const slots = knnBySlot(search);
  const queries = search.dialects.flatMap((dialect) => slots.map(QUERIES[dialect]));
  return { dis_max: { queries, ...options } };
}
