import { type Layout, ROOT } from "../profiles/stored-shape.ts";
import { isNull, isObject, type Json, type Member, members } from "../proxy/json-spans.ts";
import type { WriteItem } from "../proxy/ndjson.ts";
import { valuesAt } from "./field-values.ts";
import type { FieldValues } from "./sources.ts";

/** A JSON object in a write that the cluster will store, or merge into what it has stored. */
export interface Document {
  item: WriteItem;
  layout: Layout;
  json: Json;
  members: Member[];
  /** Merged into the stored document, as an update's `doc` is. */
  partial: boolean;
  /** The image fields that it sets or clears. */
  fields: FieldValues[];
}

/** A document that was read and is saved again still holds these. */
export const isAddedField = ({ key }: Member): boolean =>
  key === ROOT || key.startsWith(`${ROOT}.`);

/** The documents in a write that need an edit. Throws SyntaxError on malformed JSON. */
export function documentsIn(item: WriteItem, layout: Layout): Document[] {
  const parts =
    item.action === "update"
      ? members(item.body)
          .filter(({ key }) => key === "doc" || key === "upsert")
          .map((json) => ({ json, partial: json.key === "doc" }))
      : [{ json: item.body, partial: false }];

  return parts.flatMap(({ json, partial }) => {
    const found = members(json);
    const roots = found.filter(({ key }) => key === ROOT);
    // The cluster refuses these. Replacing them would store a document that has lost a value.
    const foreign = roots.length > 1 || roots.some((root) => !isObject(root) && !isNull(root));
    const fields = layout.fields.flatMap((field) => {
      const values = valuesAt(found, field.path);
      return values ? [{ ...field, values }] : [];
    });
    if (!json || foreign || (fields.length === 0 && !found.some(isAddedField))) return [];
    return [{ item, layout, json, members: found, partial, fields }];
  });
}
