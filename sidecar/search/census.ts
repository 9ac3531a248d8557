import type { CoveredIndex } from "../profiles/coverage.ts";
import { slotField } from "../profiles/stored-shape.ts";
import { type Codebook, firstToken } from "../tokens/codebook.ts";
import { type Scope, searchIn } from "./neighbours.ts";
import type { Census } from "./plans.ts";

/** Counting this many tokens takes a few times as long as a scan. */
const QUICKLY_COUNTED = 2_000_000;

interface Counts {
  took: number;
  aggregations?: { cells: { buckets: { key: number; doc_count: number }[] } };
}

export type TimedCensus = Census & { tookMs: number };

/** Whether a search may wait for the census. */
export const isQuicklyCounted = ({ m }: Codebook, images: number): boolean =>
  m * images <= QUICKLY_COUNTED;

export async function takeCensus(
  scope: Scope,
  { layout, slots }: CoveredIndex,
  codebook: Codebook,
  query?: object,
): Promise<TimedCensus> {
  const imagesInCell = new Uint32Array(codebook.m * codebook.k);
  const first = firstToken(codebook);
  // Unlike `terms`, a histogram can leave out the tokens of other codebooks.
  const hard_bounds = { min: first, max: first + imagesInCell.length - 1 };
  let [tokens, tookMs] = [0, 0];
  // A request for each slot, because the cluster limits the buckets of one reply.
  for (const slot of slots) {
    const field = slotField(layout.space, slot, "tokens");
    const aggs = { cells: { histogram: { field, interval: 1, min_doc_count: 1, hard_bounds } } };
    const reply = await searchIn<Counts>(scope, { size: 0, query, aggs }, "aggregations");
    tookMs += reply.took;
    for (const { key, doc_count: count } of reply.aggregations?.cells.buckets ?? []) {
      imagesInCell[key - first] = (imagesInCell[key - first] as number) + count;
      tokens += count;
    }
  }
  return { imagesInCell, images: tokens / codebook.m, tookMs };
}
