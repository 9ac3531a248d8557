import { INDEXED } from "../profiles/status-fields.ts";
import { type Layout, ROOT, type SourceField } from "../profiles/stored-shape.ts";
import {
  isArray,
  isObject,
  type Json,
  type Member,
  members,
  skipBlank,
} from "../proxy/json-spans.ts";
import type { WriteItem } from "../proxy/ndjson.ts";
import { leaves, valuesAt } from "./field-values.ts";
import type { FieldValues } from "./sources.ts";

/** Each takes some 100 bytes of heap, however short. The cluster maps 1,000 fields by default. */
const MAX_MEMBERS = 100_000;

/** A JSON object in a write that the cluster will store, or merge into what it has stored. */
export interface Document {
  item: WriteItem;
  layout: Layout;
  json: Json;
  /** Those that an edit needs: the added fields, their neighbours and the last. */
  members: Member[];
  /** Merged into the stored document, as an update's `doc` is. */
  partial: boolean;
  /** The image fields that it sets or clears. */
  fields: SourceField[];
}

export interface Found {
  document: Document;
  /** Apart, because they may be many and need not be kept. */
  values: FieldValues[];
}

const ADDED_KEY = new RegExp(`^(${ROOT}|${INDEXED})($|\\.)`);

/** A document that was read and is saved again still holds these. */
export const isAddedField = ({ key }: Member): boolean => ADDED_KEY.test(key);

/** The cluster refuses these. Replacing them would store a document that has lost a value. */
function areForeign(added: Member[]): boolean {
  if (new Set(added.map(({ key }) => key)).size < added.length) return true;
  const root = added.filter(({ key }) => key === ROOT);
  // It takes a list of objects wherever it takes one.
  return leaves(root).some((value) => !isObject(value) && !isArray(value));
}

/** The cluster's error names the place of what follows, and an edit would move that. */
function hasTrailingData({ bytes, start, end }: Json, all: Member[]): boolean {
  const closer = skipBlank(bytes, all.at(-1)?.end ?? start + 1, end);
  return skipBlank(bytes, closer + 1, end) < end;
}

function examine(item: WriteItem, layout: Layout, json: Json, partial: boolean): Found | undefined {
  const all = members(json, MAX_MEMBERS + 1);
  const values: FieldValues[] = [];
  for (const { path, slots } of layout.fields) {
    const held = valuesAt(all, path);
    if (held) values.push({ path, slots, values: held });
  }
  const added = all.filter(isAddedField);
  if (values.length + added.length === 0 || all.length > MAX_MEMBERS) return undefined;
  if ((added.length > 0 && areForeign(added)) || hasTrailingData(json, all)) return undefined;
  const isNeeded = (_: Member, at: number): boolean =>
    at === all.length - 1 || all.slice(Math.max(0, at - 1), at + 2).some(isAddedField);
  const needed = added.length > 0 ? all.filter(isNeeded) : all.slice(-1);
  const fields = layout.fields.filter(({ path }) => values.some((each) => each.path === path));
  return { document: { item, layout, json, members: needed, partial, fields }, values };
}

/** The documents in a write that need an edit. Throws SyntaxError on malformed JSON. */
export function documentsIn(item: WriteItem, layout: Layout): Found[] {
  if (item.action !== "update") {
    const found = item.body && examine(item, layout, item.body, false);
    return found ? [found] : [];
  }
  const halves = members(item.body, MAX_MEMBERS).filter(
    ({ key }) => key === "doc" || key === "upsert",
  );
  // More means a duplicate key, which the cluster refuses.
  if (halves.length > 2) return [];
  return halves.flatMap((json) => examine(item, layout, json, json.key === "doc") ?? []);
}
