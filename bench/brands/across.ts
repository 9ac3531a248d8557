/** Whether a brand finds itself in another catalogue. */
import { crc32 } from "node:zlib";
import { selfRetrieval } from "../../sidecar/brands/evaluation.ts";
import { type BrandTexts, SETTINGS, type Settings } from "../../sidecar/brands/profiles.ts";
import { PUBLISHED, publishedTerms } from "../../sidecar/brands/published.ts";

/** What one would write first: 1- and 2-grams, damped counts, and a floor of two brands. */
const SIMPLE: Settings = {
  termsIn: publishedTerms(2),
  worth: (_, count) => 1 + Math.log(count),
  rarity: (users, brands) => (users < 2 ? 0 : 1 + Math.log((1 + brands) / (1 + users))),
  discountsHubs: false,
};
const LEAST_TEXTS_A_HALF = 6;

export const isAmong =
  (brands: BrandTexts[]) =>
  ({ name }: BrandTexts): boolean =>
    brands.some((other) => other.name === name);

/** Prints a table, and returns how often ours is first as the route scores. */
export async function acrossShops(
  label: string,
  own: BrandTexts[],
  others: BrandTexts[],
): Promise<number> {
  const isInBoth = isAmong(others);
  const task = { asked: own.filter(isInBoth), others, rest: own.filter((each) => !isInBoth(each)) };
  const ours = await selfRetrieval({ ...task, asOneShop: true }, SETTINGS);
  console.log(`${label}: ${task.asked.length} brands among ${others.length}`);
  console.table({
    ours,
    "ours, told each brand's shop": await selfRetrieval(task, SETTINGS),
    "ours, by plain cosine": await selfRetrieval(task, { ...SETTINGS, discountsHubs: false }),
    simple: await selfRetrieval(task, SIMPLE),
    published: await selfRetrieval(task, PUBLISHED),
  });
  return ours.first;
}

/** One shop as two that sell different garments, going by the last word of the title. */
export function splitByGarment(brands: BrandTexts[]): [BrandTexts[], BrandTexts[]] {
  const sideOf = (text: string): number => crc32(`${text.trim().split(" ").at(-1)}`) % 2;
  const half = (side: number): BrandTexts[] =>
    brands
      .map(({ name, texts }) => ({ name, texts: texts.filter((text) => sideOf(text) === side) }))
      .filter(({ texts }) => texts.length >= LEAST_TEXTS_A_HALF);
  return [half(0), half(1)];
}
