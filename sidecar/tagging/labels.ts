/** Finds the products whose color the shop has already named, with what is stored of their photos. */
import { ENGLISH_NAMES, namesByWord, type Vocabulary } from "../color/names.ts";
import { countColors, type Example } from "../color/training/examples.ts";
import type { Unlabelled } from "../color/training/uncovered.ts";
import type { Background } from "../indexing/background/background.ts";
import type { Target } from "../indexing/background/job-targets.ts";
import type { StoredDocument } from "../indexing/background/read-documents.ts";
import { type Query, snapshotPages } from "../indexing/background/scans.ts";
import { inTurns } from "../indexing/in-turns.ts";
import { inOrder, type Layout, ROOT, slotsIn } from "../profiles/stored-shape.ts";
import { digestsIn } from "./corrected.ts";
import { fieldMiner, type Miner, titleMiner } from "./miners.ts";
import { photosIn, type Tags } from "./tags.ts";

/** For each source. More take longer and teach little. */
export const MAX_PRODUCTS = 20_000;
const MAX_UNLABELLED = 5_000;
const MAX_PHOTOS_EACH = 3;
/** Each is a clause of one query, and the cluster allows as few as 1,024. */
export const MAX_WORDS = 500;
const PAGE_SIZE = 200;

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

export async function findLabels(
  { client, read }: Background,
  tags: Tags,
  mining: Mining,
): Promise<{ labelled: Labelled[]; unlabelled: Unlabelled }> {
  const { layout, targets, sources, seed, signal } = mining;
  const { color: colorField = "", title: titleField = "" } = layout.profile.fields ?? {};
  const names = mining.vocabulary && namesByWord(mining.vocabulary);
  const total = targets.reduce((sum, { documents }) => sum + documents, 0);
  /** By photo and id, so that a product that is in two indices, or that two sources name, counts once. */
  const labelled = new Map<string, Labelled>();
  const unlabelled = new Map<string, Omit<Example, "color">>();

  function minerOf(source: Source): Miner {
    if (source === "corrections")
      return { filter: { ids: { values: mining.correctedIds } }, colorOf: () => undefined };
    if (source === "field") return fieldMiner(colorField, names);
    return titleMiner(titleField, names ?? wordsFrom([...labelled.values()]));
  }

  function productIn({ index }: Target, { id, stored }: StoredDocument) {
    const slots = inOrder(layout, slotsIn(stored, layout.space));
    const photos = photosIn(layout, slots)
      .slice(0, MAX_PHOTOS_EACH)
      .map(({ colors, vector }) => ({ colors, vector: new Float32Array(vector) }));
    const [group] = digestsIn(slots);
    if (!group || photos.length === 0) return undefined;
    return {
      key: `${group} ${id}`,
      photos,
      group,
      correction: tags.correctionsOf(index, id, slots)[0],
    } as const;
  }

  /** Visits about `most` enriched products at random. */
  async function sample(
    step: number,
    { filter, preferred, colorOf }: Miner,
    most: number,
    visit: (product: NonNullable<ReturnType<typeof productIn>>, color: string | undefined) => void,
  ): Promise<void> {
    let seen = 0;
    for (const target of targets) {
      const filters = [target.query, { exists: { field: `${ROOT}.state` } }, filter ?? []].flat();
      const should = preferred && { constant_score: { filter: preferred } };
      const random = { random_score: { seed, field: "_seq_no" }, boost_mode: "sum" } as const;
      const query = {
        function_score: { query: { bool: { filter: filters, should } }, ...random },
      } as Query;
      let left = Math.ceil((most * target.documents) / total);
      const scan = { query, pageSize: PAGE_SIZE, bestFirst: true, signal };
      for await (const page of snapshotPages(client, target.index, scan)) {
        const matched = new Map(page.map(({ id, matched = [] }) => [id, matched]));
        await inTurns(await read(target.index, page, { withSource: true, signal }), (document) => {
          const product = productIn(target, document);
          if (product) visit(product, colorOf(document, matched.get(document.id) ?? []));
        });
        seen += page.length;
        mining.onProgress(
          (step + Math.min(1, seen / Math.min(total, most))) / (sources.length + 1),
        );
        left -= page.length;
        if (left <= 0) break;
      }
    }
  }

  for (const [step, source] of sources.entries()) {
    await sample(
      step,
      minerOf(source),
      MAX_PRODUCTS,
      ({ key, photos, group, correction }, named) => {
        const color = correction ? (names?.get(correction.color ?? "") ?? correction.color) : named;
        if (color && !labelled.has(key))
          labelled.set(key, { color, photos, group, source: correction ? "corrections" : source });
      },
    );
  }
  let sampled = 0;
  await sample(
    sources.length,
    { colorOf: () => undefined },
    MAX_UNLABELLED,
    ({ key, photos, group }) => {
      sampled++;
      if (!labelled.has(key)) unlabelled.set(key, { photos, group });
    },
  );
  return {
    labelled: inKeyOrder(labelled),
    unlabelled: { products: inKeyOrder(unlabelled), sampled },
  };
}
