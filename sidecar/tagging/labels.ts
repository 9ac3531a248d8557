/** Finds the products whose color the shop has already named, with what is stored of their photos. */
import {
  ENGLISH_NAMES,
  MAX_NAME_LENGTH,
  namesByWord,
  tidyName,
  type Vocabulary,
} from "../color/names.ts";
import { colorInTitle } from "../color/title-color.ts";
import { countColors, type Example } from "../color/training/examples.ts";
import type { Background } from "../indexing/background/background.ts";
import type { Target } from "../indexing/background/job-targets.ts";
import type { StoredDocument } from "../indexing/background/read-documents.ts";
import { type Query, snapshotPages } from "../indexing/background/scans.ts";
import { leaves, valuesAt } from "../indexing/field-values.ts";
import { inTurns } from "../indexing/in-turns.ts";
import { inOrder, type Layout, ROOT, slotsIn } from "../profiles/stored-shape.ts";
import { isString, stringOf } from "../proxy/json-spans.ts";
import { digestsIn, photosIn, type Tags } from "./tags.ts";

/** For each source. More take longer and teach little. */
export const MAX_PRODUCTS = 20_000;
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

/** How to find one source's products, and to read the color of one. */
interface Miner {
  filter?: Query;
  /** Read first, though the others may have a color too. */
  preferred?: Query;
  colorOf(document: StoredDocument, matched: string[]): string | undefined;
}

const textsAt = ({ members }: StoredDocument, path: string): string[] =>
  leaves(valuesAt(members, path) ?? [])
    .filter(isString)
    .map(stringOf);

/** The field may be unmapped, or analysed, so its values are read from the source. */
function fieldMiner(field: string, vocabulary?: Vocabulary): Miner {
  const names = vocabulary && namesByWord(vocabulary);
  return {
    preferred: { exists: { field } },
    colorOf(document) {
      const values = textsAt(document, field).map(tidyName).filter(Boolean);
      const [color, another] = new Set(values.map((value) => names?.get(value) ?? value));
      return another === undefined && color && color.length <= MAX_NAME_LENGTH ? color : undefined;
    },
  };
}

function titleMiner(field: string, names: Map<string, string>): Miner {
  const should = [...names.keys()].map((word) => ({
    match_phrase: { [field]: { query: word, _name: word } },
  }));
  return {
    filter: { bool: { should } },
    colorOf: (document, matched) =>
      colorInTitle(textsAt(document, field).join(" "), matched, names),
  };
}

/** The commonest colors of the field are the words to look for in the titles of products that lack it. */
function wordsFrom(labelled: Labelled[]): Map<string, string> {
  const named = labelled.filter(({ source }) => source === "field");
  if (named.length === 0) return namesByWord(ENGLISH_NAMES);
  return new Map([...countColors(named).keys()].slice(0, MAX_WORDS).map((color) => [color, color]));
}

export async function findLabels(
  { client, read }: Background,
  tags: Tags,
  mining: Mining,
): Promise<Labelled[]> {
  const { layout, targets, sources, vocabulary, seed, signal } = mining;
  const { color: colorField = "", title: titleField = "" } = layout.profile.fields ?? {};
  const total = targets.reduce((sum, { documents }) => sum + documents, 0);
  /** By id and photo, so that a product that is in two indices, or that two sources name, counts once. */
  const found = new Map<string, Labelled>();

  function minerOf(source: Source): Miner {
    if (source === "corrections")
      return { filter: { ids: { values: mining.correctedIds } }, colorOf: () => undefined };
    if (source === "field") return fieldMiner(colorField, vocabulary);
    return titleMiner(
      titleField,
      vocabulary ? namesByWord(vocabulary) : wordsFrom([...found.values()]),
    );
  }

  function take(
    { index }: Target,
    document: StoredDocument,
    source: Source,
    named: string | undefined,
  ): void {
    const slots = inOrder(layout, slotsIn(document.stored, layout.space));
    const [correction] = tags.correctionsOf(index, document.id, slots);
    const color = correction ? correction.color : named;
    const photos = photosIn(layout, slots)
      .slice(0, MAX_PHOTOS_EACH)
      .map(({ colors, vector }) => ({ colors, vector: new Float32Array(vector) }));
    const [group] = digestsIn(slots);
    const key = `${group} ${document.id}`;
    if (!color || !group || photos.length === 0 || found.has(key)) return;
    found.set(key, { color, photos, group, source: correction ? "corrections" : source });
  }

  for (const [step, source] of sources.entries()) {
    const { filter, preferred, colorOf } = minerOf(source);
    let seen = 0;
    for (const target of targets) {
      const filters = [target.query, { exists: { field: `${ROOT}.state` } }, filter ?? []].flat();
      const should = preferred && { constant_score: { filter: preferred } };
      const random = { random_score: { seed, field: "_seq_no" }, boost_mode: "sum" } as const;
      const query = {
        function_score: { query: { bool: { filter: filters, should } }, ...random },
      } as Query;
      let left = Math.ceil((MAX_PRODUCTS * target.documents) / total);
      const scan = { query, pageSize: PAGE_SIZE, bestFirst: true, signal };
      for await (const page of snapshotPages(client, target.index, scan)) {
        const matched = new Map(page.map(({ id, matched = [] }) => [id, matched]));
        await inTurns(await read(target.index, page, { withSource: true, signal }), (document) =>
          take(target, document, source, colorOf(document, matched.get(document.id) ?? [])),
        );
        seen += page.length;
        mining.onProgress(
          (step + Math.min(1, seen / Math.min(total, MAX_PRODUCTS))) / sources.length,
        );
        left -= page.length;
        if (left <= 0) break;
      }
    }
  }
  // In an order that does not depend on when the documents were last written.
  return [...found.keys()].sort().map((key) => found.get(key) as Labelled);
}
