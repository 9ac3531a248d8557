/** Which outfits a training can use. */
import { LookalikeError } from "../errors.ts";

export const MIN_OUTFITS = 100;
/** More products than this are a collection, and have too many pairs. */
export const MAX_OUTFIT = 30;

export interface Usable {
  /** Places in `ids`. */
  outfits: number[][];
  unknownIds: string[];
  skipped: { too_small: number; too_large: number; repeated: number };
}

/** A repeat is dropped, or the same outfit could be both learnt and held out. */
export function usableOutfits(given: string[][], ids: string[]): Usable {
  const places = new Map(ids.map((id, at) => [id, at]));
  const [unknown, outfits] = [new Set<string>(), new Map<string, number[]>()];
  const skipped = { too_small: 0, too_large: 0, repeated: 0 };
  for (const outfit of given) {
    for (const id of outfit) if (!places.has(id)) unknown.add(id);
    const items = [...new Set(outfit.flatMap((id) => places.get(id) ?? []))];
    const key = items.toSorted((a, b) => a - b).join();
    if (items.length < 2) skipped.too_small++;
    else if (items.length > MAX_OUTFIT) skipped.too_large++;
    else if (outfits.has(key)) skipped.repeated++;
    else outfits.set(key, items);
  }
  return { outfits: [...outfits.values()], unknownIds: [...unknown], skipped };
}

/** Cheap, so that a job can refuse before it starts a process. */
export function requireEnoughOutfits({ outfits, unknownIds, skipped }: Usable): void {
  if (outfits.length >= MIN_OUTFITS) return;
  const causes = [
    [unknownIds.length, "ids name no product with a vector"],
    [skipped.too_small, "outfits have fewer than 2 known products"],
    [skipped.too_large, `outfits have more than ${MAX_OUTFIT}`],
    [skipped.repeated, "outfits are repeats"],
  ].filter(([count]) => count);
  const reason = [
    `training needs at least ${MIN_OUTFITS} different outfits, and ${outfits.length} are usable`,
    ...causes.map((cause) => cause.join(" ")),
  ];
  throw new LookalikeError("too_few_labels", reason.join("; "));
}
