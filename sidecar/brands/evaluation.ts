import { crc32 } from "node:zlib";
import { type BrandTexts, profilesOf, SETTINGS, type Settings } from "./profiles.ts";
import { PUBLISHED } from "./published.ts";
import { scorerOf } from "./similarity.ts";

/** These bound the published settings, whose 4-grams take far more memory. */
const MAX_BRANDS = 500;
const MAX_CHARACTERS_A_BRAND = 20_000;
const LEAST_TEXTS = 4;

export interface Retrieval {
  /** The share of the brands that find themselves first, and among the first five. */
  first: number;
  in_five: number;
}

export interface Evaluation {
  brands: number;
  ours: Retrieval;
  published: Retrieval;
  chance: Retrieval;
}

interface Task {
  asked: BrandTexts[];
  others: BrandTexts[];
  /** The asking shop's other brands. */
  rest?: BrandTexts[];
  /** Scores them as a trained model would if one index held both, knowing nothing of shops. */
  asOneShop?: boolean;
}

/** Each of `asked` looks for its name among `others`. */
export async function selfRetrieval(
  { asked, others, rest = [], asOneShop }: Task,
  settings: Settings,
): Promise<Retrieval> {
  const profiles = await profilesOf([...others, ...asked, ...rest], settings);
  const secondShop = asOneShop ? undefined : others.length;
  const scoresOf = await scorerOf({ ...profiles, secondShop }, settings);
  const ranks = asked.map(({ name }, at) => {
    const scores = scoresOf(others.length + at).subarray(0, others.length);
    const own = scores[others.findIndex((other) => other.name === name)] as number;
    // A tie counts against it.
    return own > 0 ? scores.filter((score) => score >= own).length : Infinity;
  });
  const within = (rank: number): number =>
    ranks.filter((each) => each <= rank).length / ranks.length;
  return { first: within(1), in_five: within(5) };
}

/** Whether half of a brand's products finds the other half. Null with too few different texts. */
export async function evaluate(brands: BrandTexts[], seed: number): Promise<Evaluation | null> {
  const shuffled = <Item>(items: Item[], textOf: (item: Item) => string): Item[] =>
    items
      .map((item) => ({ item, order: Math.imul(crc32(textOf(item), seed >>> 0), 0x9e3779b1) }))
      .sort((a, b) => a.order - b.order)
      .map(({ item }) => item);
  const large = brands.filter(({ texts }) => texts.length >= LEAST_TEXTS);
  const judged = shuffled(large, ({ name }) => name).slice(0, MAX_BRANDS);
  if (judged.length < 2) return null;

  const [asked, others]: [BrandTexts[], BrandTexts[]] = [[], []];
  for (const { name, texts } of judged) {
    let characters = 0;
    const kept = shuffled(texts, (text) => text).filter(({ length }) => {
      characters += length;
      return characters <= MAX_CHARACTERS_A_BRAND;
    });
    asked.push({ name, texts: kept.filter((_, at) => at % 2 === 0) });
    others.push({ name, texts: kept.filter((_, at) => at % 2 === 1) });
  }
  return {
    brands: judged.length,
    ours: await selfRetrieval({ asked, others }, SETTINGS),
    published: await selfRetrieval({ asked, others }, PUBLISHED),
    chance: { first: 1 / judged.length, in_five: Math.min(1, 5 / judged.length) },
  };
}
