import { z } from "zod";

/** Color names, each with the words that stand for it besides itself. */
export type Vocabulary = Record<string, string[]>;

/** The default model's names. Metallics and "multi" are left out: no one hue stands for them. */
export const ENGLISH_NAMES: Vocabulary = {
  black: [],
  white: ["cream", "off white", "ivory"],
  grey: ["gray", "charcoal", "grey melange"],
  beige: ["khaki", "skin", "nude", "taupe"],
  brown: ["tan", "coffee brown", "mushroom brown"],
  red: ["maroon", "burgundy"],
  pink: ["magenta", "rose", "peach"],
  purple: ["lavender", "mauve", "violet"],
  blue: ["navy", "navy blue", "teal", "turquoise", "turquoise blue"],
  green: ["olive", "sea green", "lime green", "fluorescent green"],
  yellow: ["mustard"],
  orange: ["rust"],
};

/** Longer text in a color field is a description. */
export const MAX_NAME_LENGTH = 64;

/** The spelling that tags have, so that "Navy  Blue " and "navy blue" are one color. */
export const tidyName = (text: string): string =>
  text.normalize("NFC").trim().replace(/\s+/g, " ").toLowerCase();

export const colorName = z.string().overwrite(tidyName).min(1).max(MAX_NAME_LENGTH);

/** From each word to its name. */
export function namesByWord(vocabulary: Vocabulary): Map<string, string> {
  const pairs = Object.entries(vocabulary).flatMap(([name, words]) =>
    [name, ...words].map((word) => [tidyName(word), tidyName(name)] as const),
  );
  return new Map(pairs);
}
