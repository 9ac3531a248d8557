/**
 * TF-IDF profiles. Terms are known by their checksums and kept in typed arrays, so that memory
 * follows the amount of text and never the size of its vocabulary.
 */

import { crc32 } from "node:zlib";
import { dot } from "../learning/dense.ts";
import { phraseReader, termsIn } from "./terms.ts";

export interface BrandTexts {
  name: string;
  texts: string[];
}

export interface Settings {
  termsIn(phrases: string[][]): Iterable<string>;
  /** What a term's count in one brand is worth. */
  worth(term: string, count: number): number;
  /** What a term is worth when so many of the brands use it. Zero leaves it out. */
  rarity(users: number, brands: number): number;
  /** Whether to mark down brands that are close to everyone. */
  discountsHubs: boolean;
}

const PAIR_WEIGHT = 0.7;

/** Chosen as docs/benchmarks-brands.md says. */
export const SETTINGS: Settings = {
  termsIn,
  // The second product to use a term says much, and the hundredth nothing.
  worth: (term, count) => ((term.includes(" ") ? PAIR_WEIGHT : 1) * count) / (count + 1),
  rarity: (users, brands) => (users < 2 ? 0 : Math.log((1 + brands) / users)),
  discountsHubs: true,
};

/** Of unit length, unless it is empty. `terms` are places in the vocabulary. */
export interface Profile {
  terms: Uint32Array;
  weights: Float32Array;
}

export interface Vocabulary {
  /** Ascending. */
  checksums: Uint32Array;
  /** How many brands use each. */
  users: Uint32Array;
}

export function countTerms({ name, texts }: BrandTexts, settings: Settings): Map<string, number> {
  const phrasesOf = phraseReader(name);
  const counts = new Map<string, number>();
  for (const text of texts) {
    for (const term of settings.termsIn(phrasesOf(text)))
      counts.set(term, (counts.get(term) ?? 0) + 1);
  }
  return counts;
}

function find(checksums: Uint32Array, checksum: number): number {
  let [low, high] = [0, checksums.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((checksums[middle] as number) < checksum) low = middle + 1;
    else high = middle;
  }
  return checksums[low] === checksum ? low : -1;
}

/** -1 for a term that carries no weight. */
export const placeOf = ({ checksums }: Vocabulary, term: string): number =>
  find(checksums, crc32(term));

function vocabularyOf(counted: Profile[], { rarity }: Settings): Vocabulary {
  const all = new Uint32Array(counted.reduce((sum, { terms }) => sum + terms.length, 0));
  let filled = 0;
  for (const { terms } of counted) {
    all.set(terms, filled);
    filled += terms.length;
  }
  all.sort();
  const [checksums, users]: [number[], number[]] = [[], []];
  for (let from = 0, to = 0; from < all.length; from = to) {
    while (all[to] === all[from]) to++;
    if (rarity(to - from, counted.length) <= 0) continue;
    checksums.push(all[from] as number);
    users.push(to - from);
  }
  return { checksums: Uint32Array.from(checksums), users: Uint32Array.from(users) };
}

export async function profilesOf(
  brands: BrandTexts[],
  settings: Settings,
  progress?: (share: number) => unknown,
): Promise<{ profiles: Profile[]; vocabulary: Vocabulary }> {
  const profiles: Profile[] = [];
  for (const brand of brands) {
    const worths = new Map<number, number>();
    for (const [term, count] of countTerms(brand, settings))
      worths.set(crc32(term), settings.worth(term, count));
    const [terms, weights] = [new Uint32Array(worths.keys()), new Float32Array(worths.values())];
    profiles.push({ terms, weights });
    await progress?.(profiles.length / brands.length);
  }
  const vocabulary = vocabularyOf(profiles, settings);
  for (const [brand, counted] of profiles.entries()) {
    const [terms, weights]: [number[], number[]] = [[], []];
    for (const [at, checksum] of counted.terms.entries()) {
      const place = find(vocabulary.checksums, checksum);
      if (place < 0) continue;
      const rarity = settings.rarity(vocabulary.users[place] as number, brands.length);
      terms.push(place);
      weights.push((counted.weights[at] as number) * rarity);
    }
    const length = Math.sqrt(dot(weights, weights));
    profiles[brand] = {
      terms: Uint32Array.from(terms),
      weights: Float32Array.from(weights, (weight) => weight / length),
    };
  }
  return { profiles, vocabulary };
}
