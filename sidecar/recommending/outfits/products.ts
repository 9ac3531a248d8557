/** Products as the outfit models see them, read with whichever rights the scope has. */
import type { Source } from "../../catalogue/entries.ts";
import { CATEGORY, COLOR, type KnownProduct } from "../../outfits/product.ts";
import { type DocValues, vectorFields, vectorIn } from "../../profiles/dialect.ts";
import type { Profile } from "../../profiles/profile.ts";
import { type Layout, ROOT, slotField } from "../../profiles/stored-shape.ts";
import { type Scope, searchIn } from "../../search/neighbours.ts";
import { DOCUMENTS_AN_ID, onlyPicture, unrouted } from "../../search/stored-vectors.ts";
import { textsIn } from "../field-values.ts";

/** A profile through one embedding model, and the slots that its indices map. */
export interface Shelf {
  layout: Layout;
  slots: string[];
}

export type FoundProduct = Omit<KnownProduct, "vector"> & { index: string; vector?: number[] };
export type StoredProduct = FoundProduct & { vector: number[] };

export const hasPicture = (product: FoundProduct): product is StoredProduct => !!product.vector;

/** The field that holds one of a model's attributes. The shop's own color goes before the tag. */
export function fieldOf({ fields }: Profile, attribute: string): string | undefined {
  if (attribute === CATEGORY) return fields?.category;
  if (attribute === COLOR) return fields?.color ?? `${ROOT}.color`;
  return attribute;
}

interface Hit {
  _index: string;
  _id: string;
  _source?: Source;
  fields: DocValues;
}

export async function findProducts(
  scope: Scope,
  { layout, slots: mapped }: Shelf,
  search: { query: object; size: number },
): Promise<FoundProduct[]> {
  const { profile, space } = layout;
  const slots = layout.fields
    .flatMap((field) => field.slots)
    .filter((slot) => mapped.includes(slot));
  const [category, color] = [CATEGORY, COLOR].map((name) => fieldOf(profile, name));
  const attributes = profile.fields?.attributes ?? [];
  const body = {
    ...search,
    docvalue_fields: slots.flatMap((slot) => vectorFields(space, slot)),
    _source: [category, color, ...attributes, slotField(space, "*", "colors")].filter(Boolean),
  };
  const reply = await searchIn<{ hits?: { hits: Hit[] } }>(scope, body, "hits.hits");
  return (reply.hits?.hits ?? []).map(({ _index, _id, _source, fields }) => {
    const textsAt = textsIn(_source);
    const main = slots.find((slot) => vectorIn(fields, space, slot)) ?? "";
    return {
      index: _index,
      id: _id,
      vector: vectorIn(fields, space, main),
      colors: textsAt(slotField(space, main, "colors"))[0],
      // A list of categories runs from the department down.
      category: textsAt(category).at(-1),
      color: textsAt(color)[0],
      attributes: Object.fromEntries(attributes.map((path) => [path, textsAt(path)])),
    };
  });
}

export async function findByIds(
  scope: Scope,
  shelf: Shelf,
  ids: string[],
): Promise<FoundProduct[]> {
  const search = { query: { ids: { values: ids } }, size: ids.length * DOCUMENTS_AN_ID };
  return ids.length > 0 ? findProducts(unrouted(scope), shelf, search) : [];
}

/** The result throws for an id that names no product with a vector, or several. */
export async function readProducts(
  scope: Scope,
  shelf: Shelf,
  ids: string[],
): Promise<(id: string) => StoredProduct> {
  const found = await findByIds(scope, shelf, ids);
  return (id) =>
    onlyPicture(
      id,
      found.filter((product) => product.id === id),
    );
}
