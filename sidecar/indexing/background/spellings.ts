/**
 * An index that hides its vectors stores `10.50` as `10.5`, though a keyword field has indexed the
 * former. Written back as it is read, the product would no longer match `10.50`. The field's doc
 * values still hold the application's spelling, so it is taken from there.
 */
import type { Client, estypes } from "@elastic/elasticsearch";
import type { CoveredIndex } from "../../profiles/coverage.ts";
import {
  elements,
  isArray,
  isObject,
  type Json,
  jsonIn,
  members,
  textOf,
} from "../../proxy/json-spans.ts";
import { type Edit, replace, splice } from "../../proxy/splice.ts";
import { isAddedField } from "../documents.ts";
import { decimalsIn } from "./decimals.ts";
import type { StoredDocument } from "./read-documents.ts";

const DECIMAL = /^-?(0|[1-9]\d*)(?=[.eE])(\.\d+)?([eE][+-]?\d+)?$/;
const STRING_TYPES = ["keyword", "wildcard", "flattened"];
const TERMS_A_FIELD = 1_000;

/** A field whose terms are the text of the source's values at `path`. */
interface Keyword {
  path: string;
  field: string;
  /** The innermost nested object that it lies in. */
  nested?: string;
}

type Terms = { buckets: { key: string }[] };
type Indexed = { doc_count: number } & Record<`k${number}`, { terms: Terms }>;

const isInside = (path: string, parent: string): boolean => path.startsWith(`${parent}.`);

function* decimalsUnder(value: Json, path: string): Generator<{ path: string; value: Json }> {
  if (isObject(value))
    for (const each of members(value)) yield* decimalsUnder(each, `${path}.${each.key}`);
  else if (isArray(value)) for (const each of elements(value)) yield* decimalsUnder(each, path);
  else if (DECIMAL.test(textOf(value))) yield { path, value };
}

const fieldsWithDecimals = ({ members }: StoredDocument) =>
  members.filter((field) => !isAddedField(field) && !decimalsIn(field).next().done);

/** Finds the keyword that indexes a path: the field itself, one of its `fields`, or a flattened parent. */
async function keywordFinder(
  client: Client,
  index: string,
  keys: Set<string>,
  signal: AbortSignal,
): Promise<((path: string) => Keyword | undefined) | undefined> {
  const patterns = [...keys].map((key) => `${key.split(".")[0]}*`);
  const { fields } = await client.fieldCaps({ index, fields: patterns }, { signal });
  const named = (test: (each: estypes.FieldCapsFieldCapability) => boolean): string[] =>
    Object.entries(fields).flatMap(([name, types]) =>
      Object.values(types).some(test) ? name : [],
    );
  const keywords = named(({ type, aggregatable }) => aggregatable && STRING_TYPES.includes(type));
  if (keywords.length === 0) return undefined;
  const nesteds = named(({ type }) => type === "nested").sort();
  return (path) => {
    const isOwn = keywords.some(
      (name) => name === path || (fields[name]?.flattened && isInside(path, name)),
    );
    const field = isOwn ? path : keywords.find((name) => isInside(name, path));
    if (!field) return undefined;
    return { path, field, nested: nesteds.findLast((parent) => isInside(path, parent)) };
  };
}

/** The terms of each document, as of the write that was read. An aggregation reaches nested ones too. */
async function indexedTerms(
  client: Client,
  index: string,
  documents: StoredDocument[],
  keywords: Keyword[],
  signal: AbortSignal,
): Promise<Indexed[]> {
  const filters = documents.map(({ id, seqNo }) => ({
    bool: { filter: [{ ids: { values: [id] } }, { term: { _seq_no: seqNo } }] },
  }));
  const ofKeywords = keywords.map(({ field, nested }, at) => [
    `k${at}`,
    {
      ...(nested ? { nested: { path: nested } } : { filter: { match_all: {} } }),
      aggs: { terms: { terms: { field, size: TERMS_A_FIELD, execution_hint: "map" } } },
    },
  ]);
  const { aggregations } = await client.search<unknown, { each: { buckets: Indexed[] } }>(
    {
      index,
      size: 0,
      allow_partial_search_results: false,
      query: { ids: { values: documents.map(({ id }) => id) } },
      aggs: { each: { filters: { filters }, aggs: Object.fromEntries(ofKeywords) } },
    },
    { signal },
  );
  return aggregations?.each.buckets ?? [];
}

/** Where a list held one number in several spellings, each is used once. */
function respelling(values: Json[], { buckets }: Terms): Edit[] {
  const terms = buckets.map(({ key }) => key).filter((term) => DECIMAL.test(term));
  const used = new Set<string>();
  return values.map((value) => {
    const equal = terms.filter((term) => Number(term) === Number(textOf(value)));
    const text = equal.find((term) => !used.has(term)) ?? equal[0] ?? textOf(value);
    used.add(text);
    return replace(value, text);
  });
}

function edited(document: StoredDocument, edits: Edit[]): StoredDocument {
  const { bytes, start, end } = document.source as Json;
  const inSource = edits.map((edit) => ({
    ...edit,
    start: edit.start - start,
    end: edit.end - start,
  }));
  const source = jsonIn(splice(bytes.subarray(start, end), inSource));
  return { ...document, source, members: members(source) };
}

/** In the order given. Undefined for a document that has been written again since it was read. */
export async function asSpelt(
  client: Client,
  { name: index }: CoveredIndex,
  documents: StoredDocument[],
  signal: AbortSignal,
): Promise<(StoredDocument | undefined)[]> {
  const fields = documents.map(fieldsWithDecimals);
  const keys = new Set(fields.flat().map(({ key }) => key));
  const keywordAt = keys.size > 0 && (await keywordFinder(client, index, keys, signal));
  if (!keywordAt) return documents;

  const decimals = fields.map((own) => own.flatMap((each) => [...decimalsUnder(each, each.key)]));
  const paths = new Set(decimals.flat().map(({ path }) => path));
  const keywords = [...paths].flatMap((path) => keywordAt(path) ?? []);
  if (keywords.length === 0) return documents;

  const ask = (): Promise<Indexed[]> => indexedTerms(client, index, documents, keywords, signal);
  let indexed = await ask();
  if (indexed.some(({ doc_count }) => doc_count === 0))
    indexed = await client.indices.refresh({ index }, { signal }).then(ask);

  return documents.map((document, at) => {
    const own = indexed[at];
    if (!own?.doc_count) return undefined;
    const edits = keywords.flatMap(({ path }, k) => {
      const values = decimals[at]?.filter((each) => each.path === path).map(({ value }) => value);
      return respelling(values ?? [], own[`k${k}`]?.terms ?? { buckets: [] });
    });
    return edited(document, edits);
  });
}
