/** Judges an outfit. Every product and every word in the answer is one that the caller can read. */
import { type Judgement, judge, rankSwaps } from "../../outfits/judge.ts";
import { guessCategory, guessStyle, type OutfitModel } from "../../outfits/model.ts";
import { CATEGORY } from "../../outfits/product.ts";
import type { PrototypeInWords } from "../../outfits/prototypes.ts";
import { styleVector } from "../../outfits/style.ts";
import { dialectsOf } from "../../profiles/dialect.ts";
import type { Layout } from "../../profiles/stored-shape.ts";
import { bestSlotQuery } from "../../search/knn.ts";
import { type Scope, searchIn } from "../../search/neighbours.ts";
import type { Target } from "../../search/targets.ts";
import type { TrainedModel } from "../../store/trained-models.ts";
import type { TrainedModels } from "../models.ts";
import { onlyProfileOf } from "../parts.ts";
import type { OutfitJudgement, PrototypeView } from "./judgement.ts";
import { findProducts, hasPicture, readProducts, type StoredProduct } from "./products.ts";
import { bankOf, withValues } from "./style-search.ts";

const CANDIDATES = 50;

export interface OutfitQuestion {
  ids: string[];
  /** Queries that a swap must match. */
  filter: unknown[];
  size: number;
}

interface Setting {
  scope: Scope;
  target: Target;
  active: TrainedModel;
  model: OutfitModel;
}

async function findSwaps(
  { scope, target, active, model }: Setting,
  outfit: StoredProduct[],
  { swap }: Judgement,
  { ids, filter, size }: OutfitQuestion,
): Promise<OutfitJudgement["swaps"]> {
  if (!swap || size === 0) return [];
  const { layout, space, slots, indices } = target;
  const replaced = outfit[swap.item] as StoredProduct;
  const category = replaced.category ?? guessCategory(model, replaced)?.name;
  const sameKind =
    swap.attribute === CATEGORY || !category ? [] : withValues(layout, model, CATEGORY, [category]);
  const { vectorField, required } = bankOf(layout, active);
  const within = [
    ...required,
    ...filter,
    ...sameKind,
    { terms: { _index: indices.map(({ name }) => name) } },
  ];

  async function among(wanted: object[]): Promise<ReturnType<typeof rankSwaps<StoredProduct>>> {
    const query = bestSlotQuery({
      space,
      slots,
      dialects: dialectsOf(indices),
      vectorField,
      vector: swap?.query ?? [],
      k: CANDIDATES,
      required: [...within, ...wanted],
      excluded: [{ ids: { values: ids } }],
      plan: { name: "exact", depth: CANDIDATES },
    });
    const found = await findProducts(scope, target, { query, size: CANDIDATES });
    return rankSwaps(model, outfit, swap?.item ?? 0, found.filter(hasPicture));
  }

  let ranked = await among(withValues(layout, model, swap.attribute, swap.values));
  const advised = ranked.length > 0;
  // The filter may leave nothing with those values, and yet something better than the present product.
  if (!advised)
    ranked = await among(withValues(layout, model, CATEGORY, category ? [category] : []));
  return ranked.slice(0, size).map(({ product: { index, id }, score }) => ({
    index,
    id,
    replaces: replaced.id,
    score,
    advised,
  }));
}

type Value = [attribute: string, value: string];

/** The model has learnt its words from all products, and the caller may be shown only some. */
async function visibleAmong(
  scope: Scope,
  layout: Layout,
  model: OutfitModel,
  values: Value[],
): Promise<(...value: Value) => boolean> {
  const filters = values.map(
    ([attribute, value]) => withValues(layout, model, attribute, [value])[0] ?? { match_none: {} },
  );
  type Reply = { aggregations?: { held: { buckets: { doc_count: number }[] } } };
  const body = { size: 0, aggs: { held: { filters: { filters } } } };
  const reply = values.length > 0 ? await searchIn<Reply>(scope, body, "aggregations") : {};
  const held = values.filter((_, at) => reply.aggregations?.held.buckets[at]?.doc_count);
  return (attribute, value) => held.some((each) => each[0] === attribute && each[1] === value);
}

const valuesIn = (prototype: PrototypeInWords | undefined): Value[] =>
  (prototype?.sides ?? [])
    .flat()
    .flatMap(({ attribute, values }) => values.map((value): Value => [attribute, value]));

function shown(
  prototype: PrototypeInWords,
  isVisible: (...value: Value) => boolean,
): PrototypeView {
  if (valuesIn(prototype).every((value) => isVisible(...value))) return prototype;
  const sides = prototype.sides.map((side) =>
    side
      .map(({ attribute, values }) => ({
        attribute,
        values: values.filter((value) => isVisible(attribute, value)),
      }))
      .filter(({ values }) => values.length > 0),
  );
  const words = sides.map(
    (side) => side.map(({ values }) => values.join(" or ")).join(", ") || "piece",
  );
  return { ...prototype, sides, words: words.join(" with ") };
}

export async function explainOutfit(
  trained: TrainedModels,
  scope: Scope,
  target: Target,
  question: OutfitQuestion,
): Promise<OutfitJudgement> {
  const { ids } = question;
  const layout = onlyProfileOf(target);
  const active = trained.serving(layout, "outfits");
  const model = trained.outfitModel(active);
  const outfit = ids.map(await readProducts(scope, target, ids));
  const judgement = judge(model, outfit);
  const { score, pairs, prototype, clash, discordant, swap } = judgement;
  const offered = discordant
    ? [discordant.value, ...(swap?.values ?? [])].map(
        (value): Value => [discordant.attribute, value],
      )
    : [];
  const [swaps, isVisible] = await Promise.all([
    findSwaps({ scope, target, active, model }, outfit, judgement, question),
    visibleAmong(scope, layout, model, [...valuesIn(prototype), ...valuesIn(clash), ...offered]),
  ]);
  const styles = outfit.map((product) => styleVector(model, product));
  return {
    score,
    pairs: pairs
      .map((pair) => ({ ids: pair.items.map((item) => ids[item] as string), score: pair.score }))
      .sort((a, b) => a.score - b.score),
    prototype: shown(prototype, isVisible),
    clash: clash ? shown(clash, isVisible) : null,
    discordant: discordant
      ? {
          id: ids[discordant.item] as string,
          attribute: discordant.attribute,
          value:
            !discordant.guessed || isVisible(discordant.attribute, discordant.value)
              ? discordant.value
              : null,
          guessed: discordant.guessed,
          better: (swap?.values ?? []).filter((value) => isVisible(discordant.attribute, value)),
        }
      : null,
    swaps,
    style: guessStyle(model, styles) ?? null,
  };
}
