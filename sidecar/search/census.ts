import type { CoveredIndex } from "../profiles/coverage.ts";
import { slotField } from "../profiles/stored-shape.ts";
import type { Post } from "../proxy/caller.ts";
import { type Codebook, firstToken } from "../tokens/codebook.ts";
import { searchIn } from "./neighbours.ts";
import type { Census } from "./plans.ts";

interface Counts {
  took: number;
  aggregations?: Record<string, { buckets: { key: number; doc_count: number }[] }>;
}

/** A document may also hold the tokens of another codebook. */
const CODEBOOKS_AT_ONCE = 4;

export async function takeCensus(
  post: Post,
  { name, layout, slots }: CoveredIndex,
  codebook: Codebook,
): Promise<Census & { tookMs: number }> {
  const cells = codebook.m * codebook.k;
  const bySlot = slots.map((slot, at) => {
    const field = slotField(layout.space, slot, "tokens");
    return [at, { terms: { field, size: cells * CODEBOOKS_AT_ONCE } }];
  });
  const body = { size: 0, aggs: Object.fromEntries(bySlot) };
  const reply = await searchIn<Counts>({ post, index: name }, body, "aggregations");

  const imagesInCell = new Uint32Array(cells);
  let tokens = 0;
  for (const { buckets } of Object.values(reply.aggregations ?? {})) {
    for (const { key, doc_count: count } of buckets) {
      const cell = key - firstToken(codebook);
      if (cell < 0 || cell >= cells) continue;
      imagesInCell[cell] = (imagesInCell[cell] as number) + count;
      tokens += count;
    }
  }
  return { imagesInCell, images: tokens / codebook.m, tookMs: reply.took };
}
