/**
 * Titles that are mined for four color words say nothing of a shop's other colors. A model that had
 * never met those would give each of them one of its four names, and pass its test.
 */
import { type ColorModel, guessColor } from "../model.ts";
import { countColors, type Example } from "./examples.ts";

/** The true color of such a product, in the confusion matrix. */
export const OTHER_COLOR = "(other)";

/** A name covers each default color that this share of its products is taken for. */
const COVERING_SHARE = 0.2;

export interface Unlabelled {
  /** Those without a label in a random sample of all products. */
  products: Omit<Example, "color">[];
  /** The size of that sample. */
  sampled: number;
}

/** Products that the default model gives a color which no name covers, in their proportion in the shop. */
export function uncoveredExamples(
  defaultModel: ColorModel,
  { names, examples, unlabelled }: { names: string[]; examples: Example[]; unlabelled: Unlabelled },
): Example[] {
  const asSeen = (product: Omit<Example, "color">): Example => ({
    ...product,
    color: guessColor(defaultModel, product.photos).name,
  });
  const covered = names.flatMap((name) => {
    const named = examples.filter(({ color }) => color === name);
    return [...countColors(named.map(asSeen))]
      .filter(([, count]) => count >= COVERING_SHARE * named.length)
      .map(([color]) => color);
  });
  const others = unlabelled.products.map(asSeen).filter(({ color }) => !covered.includes(color));
  const wanted = Math.round(
    (examples.length * others.length) / Math.max(1, unlabelled.sampled - others.length),
  );
  return others.slice(0, wanted).map((product) => ({ ...product, color: OTHER_COLOR }));
}
