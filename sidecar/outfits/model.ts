import { meanOf } from "../learning/dense.ts";
import type { Attribute } from "./attributes.ts";
import { type Classifier, type Guess, guessWith } from "./classifier.ts";
import { type Pairing, rivalsOf } from "./pairing.ts";
import { CATEGORY, type Look, type Product } from "./product.ts";
import type { Paicm } from "./prototypes.ts";
import { read } from "./reader.ts";
import type { StyleModel } from "./style.ts";

export interface OutfitModel extends StyleModel {
  /** The id of the model whose vectors it reads. */
  embedder: string;
  attributes: Attribute[];
  /** Empty where products have no category. */
  pairings: Pairing[];
  /** Absent where products have no category, color tag or attribute. */
  paicm?: Paicm;
  /** Absent unless it was trained with style labels. */
  styles?: Classifier;
}

const categoriesOf = ({ attributes }: OutfitModel): Attribute | undefined =>
  attributes.find(({ attribute }) => attribute === CATEGORY);

/**
 * A category as a document stores its guess: counted up from the training's stamp, which itself stands
 * for none. A shop's search of all fields for "3" would match a small number.
 */
export const kindCode = (model: OutfitModel, stamp: number, category?: string): number =>
  stamp + 1 + (categoriesOf(model)?.names.indexOf(category ?? "") ?? -1);

/** Nothing where it was trained without categories. */
export function guessCategory(model: OutfitModel, look: Look): Guess | undefined {
  const categories = categoriesOf(model);
  return categories && guessWith(categories, read(model.reader, look));
}

/** What a goes-with search for these leaves out. Give it the examples of positive weight. */
export function excludedCategories(model: OutfitModel, examples: Product[]): string[] {
  const categories = examples.flatMap(
    (example) => example.category || (guessCategory(model, example)?.name ?? []),
  );
  return [...new Set(categories.flatMap((category) => rivalsOf(model.pairings, category)))];
}

/** Takes the style vector of one product, or those of an outfit. */
export const guessStyle = (model: OutfitModel, styles: ArrayLike<number>[]): Guess | undefined =>
  model.styles && guessWith(model.styles, meanOf(styles));
