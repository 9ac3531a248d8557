/** Compares every profile with every other, through an inverted index. */
import { mean } from "simple-statistics";
import type { Profile, Settings, Vocabulary } from "./profiles.ts";

/** A brand's closeness to everyone is its mean cosine with this many nearest brands. */
const NEIGHBOURHOOD = 3;

/** One brand's score with each brand, from 0 to 1. With itself it is 0. */
export type ScoresOf = (brand: number) => Float32Array;

function cosinesIn(profiles: Profile[], { users }: Vocabulary): ScoresOf {
  const starts = new Uint32Array(users.length + 1);
  for (const [term, count] of users.entries()) starts[term + 1] = (starts[term] as number) + count;
  const size = starts[users.length] as number;
  const [brands, weights] = [new Uint16Array(size), new Float32Array(size)];
  const free = starts.slice();
  for (const [brand, profile] of profiles.entries()) {
    for (const [at, term] of profile.terms.entries()) {
      const place = (free[term] as number)++;
      brands[place] = brand;
      weights[place] = profile.weights[at] as number;
    }
  }
  return (brand) => {
    const cosines = new Float32Array(profiles.length);
    const own = profiles[brand] as Profile;
    for (const [at, term] of own.terms.entries()) {
      const [weight, end] = [own.weights[at] as number, starts[term + 1] as number];
      for (let place = starts[term] as number; place < end; place++)
        (cosines[brands[place] as number] as number) += weight * (weights[place] as number);
    }
    cosines[brand] = 0;
    return cosines;
  };
}

/**
 * A large brand with a wide range is near everyone by cosine. So a cosine is set against what is
 * usual for the two brands: at 0.5 they are as alike as each is to its nearest.
 *
 * `secondShop` is the place at which another shop's brands begin. What is usual is then measured
 * across the shops, as the comparison is: within its own, a brand is near others for their shared
 * garments and copywriter, which says nothing of how often it is a wrong answer for the other shop.
 */
export async function scorerOf(
  {
    profiles,
    vocabulary,
    secondShop,
  }: { profiles: Profile[]; vocabulary: Vocabulary; secondShop?: number },
  settings: Settings,
  progress?: (share: number) => unknown,
): Promise<ScoresOf> {
  const cosinesOf = cosinesIn(profiles, vocabulary);
  if (!settings.discountsHubs) return cosinesOf;
  const usual: number[] = [];
  function comparedWith(brand: number): Float32Array {
    const cosines = cosinesOf(brand);
    if (secondShop === undefined) return cosines.filter((_, other) => other !== brand);
    return brand < secondShop ? cosines.subarray(secondShop) : cosines.subarray(0, secondShop);
  }
  for (const brand of profiles.keys()) {
    usual.push(mean([...comparedWith(brand).sort().subarray(-NEIGHBOURHOOD)]));
    await progress?.(usual.length / profiles.length);
  }
  return (brand) =>
    cosinesOf(brand).map((cosine, other) => {
      const expected = Math.sqrt((usual[brand] as number) * (usual[other] as number));
      return cosine > 0 ? cosine / (cosine + expected) : 0;
    });
}

/** The places of the highest scores above zero, highest first. */
export function best(scores: Float32Array, count: number): number[] {
  const least = scores.toSorted().at(-count) ?? 0;
  const places: number[] = [];
  for (const [at, score] of scores.entries()) if (score > 0 && score >= least) places.push(at);
  return places.sort((a, b) => (scores[b] as number) - (scores[a] as number)).slice(0, count);
}
