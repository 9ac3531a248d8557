/** Gathers what a training learns from. */
import { folded } from "../../brands/names.ts";
import type { ListedOutfit } from "../../catalogue/outfits.ts";
import { postWith } from "../../cluster/client.ts";
import type { Background } from "../../indexing/background/background.ts";
import { inTurns } from "../../indexing/in-turns.ts";
import type { JobContext } from "../../jobs/job-type.ts";
import type { Lesson } from "../../outfits/learn.ts";
import { countEach } from "../../outfits/pairing.ts";
import { type KnownProduct, valuesOf } from "../../outfits/product.ts";
import type { Layout } from "../../profiles/stored-shape.ts";
import { countIn, type Scope } from "../../search/neighbours.ts";
import { holdsWords } from "../field-values.ts";
import { fieldOf, findByIds, hasPicture, type Shelf } from "./products.ts";
import { sampleOutfits } from "./sample.ts";

const IDS_A_SEARCH = 200;
/** As the classifier needs them. Too few labels must not cost the rest of the training. */
const ENOUGH_LABELS = { styles: 2, examples: 10 };

export type Gathered = Omit<Lesson, "products"> & {
  products: (KnownProduct & { vector: Float32Array })[];
};

/** With the sidecar's own rights. */
export async function wholeShelf(
  { client, profiles }: Background,
  layout: Layout,
  { index, signal }: { index?: string; signal?: AbortSignal },
): Promise<{ scope: Scope; shelf: Shelf }> {
  const indices = await profiles.indicesForJob(layout, index);
  return {
    scope: {
      post: postWith(client, signal),
      index: index ?? indices.map(({ name }) => name).join(),
    },
    shelf: { layout, slots: indices.flatMap(({ slots }) => slots) },
  };
}

async function doubtsAboutFields(
  scope: Scope,
  { profile }: Layout,
  products: KnownProduct[],
): Promise<string[]> {
  const doubts: string[] = [];
  const trousers = "goes_with may offer trousers for trousers";
  if (!profile.fields?.category)
    doubts.push(`the profile names no [fields.category], so ${trousers}`);
  const own = (["category", "color"] as const).filter((name) => profile.fields?.[name]);
  const named = [...own, ...(profile.fields?.attributes ?? [])];
  for (const attribute of named) {
    const field = fieldOf(profile, attribute) as string;
    const holder = products.find((product) => valuesOf(product).has(attribute));
    const [value] = (holder && valuesOf(holder).get(attribute)) ?? [];
    const loss = attribute === "category" ? trousers : "the outfit route does without it";
    if (value === undefined) doubts.push(`no product of the outfits has a [${field}], so ${loss}`);
    else if ((await countIn(scope, holdsWords(field, value)).catch(() => 0)) === 0)
      doubts.push(
        `[${field}] cannot be searched, so ${loss}: map it as keyword or text, and not as nested`,
      );
  }
  return doubts;
}

/** Each style by its commonest spelling. */
async function labelsIn(
  listed: ListedOutfit[],
  known: Map<string, unknown>,
): Promise<NonNullable<Lesson["labels"]>> {
  const spellings = [...countEach(listed.flatMap(({ style }) => style ?? [])).keys()];
  const commonest = new Map(spellings.reverse().map((style) => [folded(style), style]));
  // A repeat is dropped, or the same outfit could be both learnt and tested on.
  const labels = new Map<string, { ids: string[]; label: string }>();
  await inTurns(listed, ({ items, style }) => {
    const label = style && commonest.get(folded(style));
    const ids = label ? [...new Set(items.filter((id) => known.has(id)))].sort() : [];
    if (label && ids.length > 0) labels.set(JSON.stringify(ids), { ids, label });
  });
  return [...labels.values()];
}

export async function gatherLesson(
  background: Background,
  listed: ListedOutfit[],
  { seed, index }: { seed: number; index?: string },
  { layout, signal, progress }: JobContext,
): Promise<{ lesson: Gathered; warnings: string[] }> {
  const { scope, shelf } = await wholeShelf(background, layout, { index, signal });
  await background.client.indices.refresh({ index: scope.index }, { signal });
  const all = listed.map(({ items }) => items);
  const { outfits, ids } = await sampleOutfits(all, { dims: layout.space.dims, seed });
  const byId = new Map<string, Gathered["products"][number]>();
  for (let from = 0; from < ids.length; from += IDS_A_SEARCH) {
    const found = await findByIds(scope, shelf, ids.slice(from, from + IDS_A_SEARCH));
    for (const product of found.filter(hasPicture))
      byId.set(product.id, { ...product, vector: new Float32Array(product.vector) });
    progress(from, ids.length);
  }
  // In the order of the ids, so that the seed alone decides the model.
  const products = ids.flatMap((id) => byId.get(id) ?? []);

  const warnings = await doubtsAboutFields(scope, layout, products);
  if (outfits.length < all.length)
    warnings.push(`a sample of ${outfits.length} of the ${all.length} outfits was learnt from`);
  let labels = await labelsIn(listed, byId);
  const { styles, examples } = ENOUGH_LABELS;
  const counts = [...countEach(labels.map(({ label }) => label)).values()];
  if (labels.length > 0 && counts.filter((count) => count >= examples).length < styles) {
    warnings.push(
      `styles were not learnt: that takes ${styles} of them with ${examples} examples each`,
    );
    labels = [];
  }
  return { lesson: { products, outfits, labels, seed, embedder: layout.space.id }, warnings };
}
