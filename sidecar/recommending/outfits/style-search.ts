/** The modes `same_style` and `goes_with`, as searches of the active model's style vectors. */
import type { QueryImages } from "../../images/query-images.ts";
import { excludedCategories, kindCode, type OutfitModel } from "../../outfits/model.ts";
import { CATEGORY, type Product } from "../../outfits/product.ts";
import { goesWithQuery, sameStyleQuery, styleVector } from "../../outfits/style.ts";
import { type Layout, styleField } from "../../profiles/stored-shape.ts";
import type { FindStyleSearch, StyleSearch } from "../../search/clause-search.ts";
import { type Example, idsAmong } from "../../search/examples.ts";
import { invalidClause } from "../../search/keys.ts";
import { blame, givenVector, imageToEmbed } from "../../search/query-vector.ts";
import type { TrainedModel } from "../../store/trained-models.ts";
import { hasValue, lacksValue } from "../field-values.ts";
import type { TrainedModels } from "../models.ts";
import { onlyProfileOf } from "../parts.ts";
import { fieldOf, readProducts } from "./products.ts";

/** Vectors of another training may be in the same field, so only those with this one's stamp count. */
export function bankOf(
  { space }: Layout,
  { bank, stamp }: TrainedModel,
): Pick<StyleSearch, "vectorField" | "required"> {
  const field = (part: "stamp" | "vector"): string => styleField(space, bank ?? "a", part);
  return { vectorField: field("vector"), required: [{ term: { [field("stamp")]: stamp ?? -1 } }] };
}

/** Matches the products that have one of these values of an attribute. */
export function withValues(
  { profile }: Layout,
  model: OutfitModel,
  attribute: string,
  values: string[],
): object[] {
  const field = fieldOf(profile, attribute);
  const known = model.attributes.find((each) => each.attribute === attribute)?.names ?? [];
  return field && values.length > 0 ? [hasValue(field, values, known)] : [];
}

/** A product without a category counts as the one that was guessed from its photo. */
function ofCategories(
  layout: Layout,
  model: OutfitModel,
  { bank, stamp }: TrainedModel,
  categories: string[],
): object[] {
  const field = fieldOf(layout.profile, CATEGORY);
  const codes = categories.map((category) => kindCode(model, stamp ?? 0, category));
  const guessed = {
    terms: {
      [styleField(layout.space, bank ?? "a", "kind")]: codes.filter((code) => code !== stamp),
    },
  };
  return [
    ...withValues(layout, model, CATEGORY, categories),
    { bool: { filter: field ? [guessed, lacksValue(field)] : guessed } },
  ];
}

export function createStyleSearch(trained: TrainedModels, images: QueryImages): FindStyleSearch {
  return async ({ scope, target, examples, mode, timer }) => {
    const layout = onlyProfileOf(target);
    trained.serving(layout, "outfits");
    const stored = await readProducts(scope, target, idsAmong(examples));

    async function productOf(example: Example): Promise<Product> {
      if (example.id !== undefined) return stored(example.id);
      if (example.vector !== undefined) return { vector: givenVector(target, example) };
      return images.look(imageToEmbed(target, example), timer);
    }

    if (examples.some(({ text }) => text !== undefined))
      throw invalidClause(`[text] does not go with the mode ${mode}, which has learnt from photos`);
    const products = await Promise.all(
      examples.map((example) => productOf(example).catch((error) => blame(example, error))),
    );
    // Only now, since a download may have outlasted a change of model.
    const active = trained.serving(layout, "outfits");
    const model = trained.outfitModel(active);
    const styles = products.map((product, at) => ({
      style: styleVector(model, product),
      weight: (examples[at] as Example).weight,
    }));
    const bank = bankOf(layout, active);
    if (mode === "same_style") return { ...bank, vector: sameStyleQuery(styles), excluded: [] };
    const worn = products.filter((_, at) => (examples[at] as Example).weight > 0);
    const excluded = ofCategories(layout, model, active, excludedCategories(model, worn));
    return { ...bank, vector: goesWithQuery(model, styles), excluded };
  };
}
