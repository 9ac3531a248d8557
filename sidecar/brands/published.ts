/** The published settings, which every training is measured beside. */
import type { Settings } from "./profiles.ts";
import { runsIn } from "./terms.ts";

const LONGEST = 4;
const LEAST_SHARE = 0.05;
const STOP_WORDS = new Set(
  `a all also an and any are as at be but by can for from has have in into is it its no not of on
  one or our out over so that the their these this to up was we will with you your`.split(/\s+/),
);

/** They run on over punctuation, and over the stop words that are left out. */
export const publishedTerms =
  (longest: number): Settings["termsIn"] =>
  (phrases) =>
    runsIn([phrases.flat().filter((word) => !STOP_WORDS.has(word))], longest);

export const PUBLISHED: Settings = {
  termsIn: publishedTerms(LONGEST),
  worth: (_, count) => count,
  rarity: (users, brands) =>
    users < LEAST_SHARE * brands ? 0 : 1 + Math.log((1 + brands) / (1 + users)),
  discountsHubs: false,
};
