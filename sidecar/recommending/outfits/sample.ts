/** Bounds what a training holds in memory, before any product is fetched. */
import { xoroshiro128plus } from "pure-rand/generator/xoroshiro128plus";
import { inTurns } from "../../indexing/in-turns.ts";
import { createDealer } from "../../learning/batches.ts";

/** The longest training draws about this many. */
const MAX_OUTFITS = 200_000;
const MAX_PRODUCTS = 100_000;
/** 160 MB of vectors. */
const MAX_VALUES = 40_000_000;

/** All of the outfits, in their order, or a seeded sample where they are too many; and the ids to fetch. */
export async function sampleOutfits(
  outfits: string[][],
  { dims, seed }: { dims: number; seed: number },
): Promise<{ outfits: string[][]; ids: string[] }> {
  const most = Math.min(MAX_PRODUCTS, MAX_VALUES / dims);
  const [ids, taken] = [new Set<string>(), new Set<string[]>()];
  await inTurns(createDealer(outfits, xoroshiro128plus(seed))(outfits.length), (outfit) => {
    const fresh = outfit.filter((id) => !ids.has(id));
    if (taken.size === MAX_OUTFITS || ids.size + fresh.length > most) return;
    for (const id of fresh) ids.add(id);
    taken.add(outfit);
  });
  return { outfits: outfits.filter((outfit) => taken.has(outfit)), ids: [...ids] };
}
