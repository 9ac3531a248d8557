/** Finds the products whose color the shop has already named, with what is stored of their photos. */
import { ENGLISH_NAMES, namesByWord, type Vocabulary } from "../color/names.ts";
import { countColors, type Example } from "../color/training/examples.ts";
import type { Unlabelled } from "../color/training/uncovered.ts";
import type { Background } from "../indexing/background/background.ts";
import type { Target } from "../indexing/background/job-targets.ts";
import type { Layout } from "../profiles/stored-shape.ts";
import { fieldMiner, type Miner, NO_LABELS, titleMiner } from "./miners.ts";
import { type Sampled, sampleProducts } from "./sample.ts";
import type { Tags } from "./tags.ts";

/** For each source. More take longer and teach little. */
export const MAX_PRODUCTS = 20_000;
const MAX_UNLABELLED = 5_000;
const MAX_PHOTOS_EACH = 3;
/** Each is a clause of one query, and the cluster allows as few as 1,024. */
export const MAX_WORDS = 500;

export const SOURCES = ["corrections", "field", "titles"] as const;
export type Source = (typeof SOURCES)[number];

export interface Labelled extends Example {
  source: Source;
}

export interface Mining {
  layout: Layout;
  targets: Target[];
  sources: Source[];
  vocabulary?: Vocabulary;
  correctedIds: string[];
  seed: number;
  signal: AbortSignal;
  onProgress(share: number): void;
}

/** The commonest colors of the field are the words to look for in the titles of products that lack it. */
function wordsFrom(labelled: Labelled[]): Map<string, string> {
  const named = labelled.filter(({ source }) => source === "field");
  if (named.length === 0) return namesByWord(ENGLISH_NAMES);
  return new Map([...countColors(named).keys()].slice(0, MAX_WORDS).map((color) => [color, color]));
}

/** In an order that does not depend on when the documents were last written. */
const inKeyOrder = <Value>(map: Map<string, Value>): Value[] =>
  [...map.keys()].sort().map((key) => map.get(key) as Value);

const exampleOf = ({ photos, group }: Sampled): Omit<Example, "color"> => ({
  group,
  photos: photos
    .slice(0, MAX_PHOTOS_EACH)
    .map(({ colors, vector }) => ({ colors, vector: new Float32Array(vector) })),
});

export async function findLabels(
  background: Background,
  tags: Tags,
  mining: Mining,
): Promise<{ labelled: Labelled[]; unlabelled: Unlabelled }> {
  const { layout, targets, sources, seed, signal } = mining;
  const { color: colorField = "", title: titleField = "" } = layout.profile.fields ?? {};
  const names = mining.vocabulary && namesByWord(mining.vocabulary);
  /** By photo and id, so that a product that is in two indices, or that two sources name, counts once. */
  const labelled = new Map<string, Labelled>();
  const unlabelled = new Map<string, Omit<Example, "color">>();
  /** Every source draws in the same order, so a later one mostly meets these again. */
  const known = new Set<string>();

  function minerOf(source: Source): Miner {
    if (source === "corrections")
      return { ...NO_LABELS, filter: { ids: { values: mining.correctedIds } } };
    if (source === "field") return fieldMiner(colorField, names);
    return titleMiner(titleField, names ?? wordsFrom([...labelled.values()]));
  }

  function sample(
    step: number,
    miner: Miner,
    most: number,
    visit: (product: Sampled, key: string) => void,
  ): Promise<number> {
    const onProgress = (share: number) => mining.onProgress((step + share) / (sources.length + 1));
    const sampling = { targets, miner, most, seed, known, signal, onProgress };
    return sampleProducts(background, tags, sampling, (product) =>
      visit(product, `${product.group} ${product.id}`),
    );
  }

  for (const [step, source] of sources.entries()) {
    await sample(step, minerOf(source), MAX_PRODUCTS, (product, key) => {
      const { correction, named } = product;
      const color = correction ? (names?.get(correction.color ?? "") ?? correction.color) : named;
      if (color && !labelled.has(key))
        labelled.set(key, {
          ...exampleOf(product),
          color,
          source: correction ? "corrections" : source,
        });
      if (labelled.has(key)) known.add(product.address);
    });
  }
  let sampled = 0;
  const passed = await sample(sources.length, NO_LABELS, MAX_UNLABELLED, (product, key) => {
    sampled++;
    if (!labelled.has(key)) unlabelled.set(key, exampleOf(product));
  });
  return {
    labelled: inKeyOrder(labelled),
    unlabelled: { products: inKeyOrder(unlabelled), sampled: sampled + passed },
  };
}
