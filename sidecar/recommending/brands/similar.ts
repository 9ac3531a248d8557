/**
 * The model has read every product, and the caller may be allowed only some. So a brand is named,
 * and a term is shown, only once a search as the caller has returned a product that holds it.
 */
import { z } from "zod";
import type { BrandReport } from "../../brands/learn.ts";
import type { Brand, BrandModel } from "../../brands/model-file.ts";
import { nearSpellings } from "../../brands/names.ts";
import { phraseReader, shownTerm, termsIn } from "../../brands/terms.ts";
import type { Source } from "../../catalogue/entries.ts";
import { LookalikeError } from "../../errors.ts";
import { inTurns } from "../../indexing/in-turns.ts";
import type { Layout } from "../../profiles/stored-shape.ts";
import { type Scope, searchEach } from "../../search/neighbours.ts";
import type { TrainedModels } from "../models.ts";
import { type BrandFields, brandFieldsOf, ofBrand, textsOfBrand } from "./texts.ts";

/** With their terms, as many as keep a query well under the cluster's 1,024 clauses. */
const BRANDS_A_ROUND = 14;
const PRODUCTS = { any: 20, aTerm: 2 };
const SUGGESTIONS = { tried: 20, given: 5 };

export const similarBrands = z.object({
  brand: z.string().describe("As the products spell it."),
  similar: z.array(
    z.object({
      brand: z.string(),
      score: z
        .number()
        .describe("From 0 to 1. At 0.5 the two are as alike as each is to its nearest brands."),
      terms: z.array(z.string()).describe("That both use, the most telling first."),
    }),
  ),
});
export type SimilarBrands = z.infer<typeof similarBrands>;

interface Seen {
  id: string;
  index: string;
  text: string;
}

type Hits = { hits: { hits: { _id: string; _index: string; _source?: Source }[] } };
type Reply = Hits & { aggregations?: { terms: { buckets: { holders: Hits }[] } } };

/** Some products of each brand, and some more for each of its `terms`. */
export async function seenProducts(
  scope: Scope,
  fields: BrandFields,
  wanted: { brand: Brand; terms?: string[]; size?: number }[],
): Promise<Seen[][]> {
  const _source = [fields.brand, ...fields.texts];
  const searches = wanted.map(({ brand, terms = [], size = PRODUCTS.any }) => {
    // Each by itself: in one ranking, a large brand's common terms crowd out its rare ones.
    const filters = terms.map((query) => ({
      multi_match: { query, type: "phrase", fields: fields.texts, lenient: true },
    }));
    const holders = { top_hits: { size: PRODUCTS.aTerm, _source } };
    const aggs = terms.length > 0 ? { terms: { filters: { filters }, aggs: { holders } } } : {};
    return { size, _source, query: ofBrand(fields, brand.spellings), aggs };
  });
  const hitsOf = (reply: Reply) =>
    [reply, ...(reply.aggregations?.terms.buckets ?? []).map(({ holders }) => holders)].flatMap(
      ({ hits }) => hits.hits,
    );
  return inTurns(await searchEach<Reply>(scope, searches), (reply, at) =>
    hitsOf(reply).flatMap(({ _id, _index, _source }) =>
      textsOfBrand(fields, wanted[at]?.brand.key ?? "", _source)
        .slice(0, 1)
        .map((text) => ({ id: _id, index: _index, text })),
    ),
  );
}

function termsSeen({ name }: Brand, products: Seen[]): Set<string> {
  const phrasesOf = phraseReader(name);
  return new Set(products.flatMap(({ text }) => [...termsIn(phrasesOf(text))]));
}

/** Undefined when the caller sees no product of the brand itself. */
async function visibleSimilar(
  scope: Scope,
  fields: BrandFields,
  { model, brand, size }: { model: BrandModel; brand: Brand; size: number },
): Promise<SimilarBrands["similar"] | undefined> {
  const waiting = model.similarTo(brand);
  const similar: SimilarBrands["similar"] = [];
  do {
    const round = waiting.splice(0, BRANDS_A_ROUND);
    const terms = [...new Set(round.flatMap((each) => each.terms))];
    const [own = [], ...theirs] = await seenProducts(scope, fields, [{ brand, terms }, ...round]);
    if (own.length === 0) return undefined;
    const ours = termsSeen(brand, own);
    await inTurns(round, (other, at) => {
      if (!theirs[at]?.length) return;
      const seen = termsSeen(other.brand, theirs[at]);
      const shared = other.terms.filter((term) => ours.has(term) && seen.has(term));
      similar.push({ brand: other.brand.name, score: other.score, terms: shared.map(shownTerm) });
    });
  } while (similar.length < size && waiting.length > 0);
  return similar.slice(0, size);
}

export async function findSimilarBrands(
  trained: TrainedModels,
  scope: Scope,
  layout: Layout,
  { name, size }: { name: string; size: number },
): Promise<SimilarBrands> {
  const fields = brandFieldsOf(layout.profile);
  const active = trained.serving(layout, "brands");
  const model = trained.brandModel(active);
  const brand = model.find(name);
  const similar = brand && (await visibleSimilar(scope, fields, { model, brand, size }));
  if (similar) return { brand: brand.name, similar };

  // The same words for a brand that is hidden as for one that does not exist.
  const near = nearSpellings(name, model.brands).slice(0, SUGGESTIONS.tried);
  const seen = await seenProducts(
    scope,
    fields,
    near.map((each) => ({ brand: each })),
  );
  const names = near
    .filter((_, at) => seen[at]?.length)
    .slice(0, SUGGESTIONS.given)
    .map((each) => each.name);
  const advice = names.length > 0 ? `. Did you mean [${names.join("] or [")}]?` : "";
  const least = (active.report as BrandReport).min_products;
  const reason = `no brand [${name.slice(0, 200)}] had ${least} or more products when train_brands last ran${advice}`;
  throw new LookalikeError("not_found", reason);
}
