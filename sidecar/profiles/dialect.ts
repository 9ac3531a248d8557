/** How an index holds its vectors, in each dialect. Described in docs/engines.md. */
import type { Dialect } from "../cluster/engine.ts";
import { fieldAt, type IndexDescription, type MappedField } from "../cluster/indices.ts";
import { floatsText } from "../floats-text.ts";
import {
  PRIVATE,
  ROOT,
  type Space,
  type StoredSlot,
  type StoredSlots,
  slotField,
} from "./stored-shape.ts";

/** A script cannot read a list of numbers in its order, so it reads a copy beside `vector`. */
export const bytesField = (vectorField: string): string => `${vectorField}_bytes`;

const holds = (field: MappedField | undefined, dialect: Dialect): boolean =>
  dialect === "knn"
    ? field?.properties?.vector?.type === "dense_vector"
    : field?.properties?.vector_bytes?.type === "binary";

const holdsWithin = (field: MappedField | undefined, dialect: Dialect): boolean =>
  holds(field, dialect) ||
  Object.values(field?.properties ?? {}).some((inner) => holdsWithin(inner, dialect));

/** An index keeps the dialect of its first vectors, whatever the cluster is upgraded to. */
export function dialectOf({ mapping, defaultDialect }: IndexDescription): Dialect {
  const mapped = fieldAt(mapping, `${ROOT}.${PRIVATE}`);
  if (holdsWithin(mapped, "knn")) return "knn";
  return holdsWithin(mapped, "script") ? "script" : defaultDialect;
}

/** Several, where a name stands for indices from before and after an upgrade. */
export const dialectsOf = (indices: IndexDescription[]): Dialect[] => [
  ...new Set(indices.map(dialectOf)),
];

export function mappedSlots(index: IndexDescription, space: Space, slots: string[]): string[] {
  const mapped = fieldAt(index.mapping, `${ROOT}.${PRIVATE}.${space.id}`)?.properties;
  const dialect = dialectOf(index);
  return slots.filter((slot) => holds(mapped?.[slot], dialect));
}

/** A slot or a style bank as an index of this dialect stores it. */
export function inDialect<
  Holder extends { vector?: number[] | null; vector_bytes?: string | null },
>(dialect: Dialect | undefined, holder: Holder): Holder {
  if (dialect === "script" && holder.vector)
    return { ...holder, vector_bytes: floatsText.encode(new Float32Array(holder.vector)) };
  const { vector_bytes, ...rest } = holder;
  return vector_bytes === undefined ? holder : (rest as Holder);
}

export const slotsInDialect = (
  dialect: Dialect | undefined,
  slots: Record<string, StoredSlot> = {},
): StoredSlots =>
  Object.fromEntries(Object.entries(slots).map(([name, slot]) => [name, inDialect(dialect, slot)]));

/** Where a slot's vector is indexed. An index maps one of the two, and a search passes over the other. */
export function vectorFields(space: Pick<Space, "id">, slot: string): [string, string] {
  const field = slotField(space, slot, "vector");
  return [field, bytesField(field)];
}

/** A hit's `fields`, for the `docvalue_fields` that `vectorFields` gives. */
export type DocValues = Record<string, unknown[]> | undefined;

export function vectorIn(fields: DocValues, space: Space, slot: string): number[] | undefined {
  const [numbers, bytes] = vectorFields(space, slot).map((field) => fields?.[field]?.[0]);
  if (typeof bytes !== "string") return numbers as number[] | undefined;
  // Unlike `dense_vector`, a `binary` field takes any length from a write past the sidecar.
  const whole = Buffer.byteLength(bytes, "base64") === space.dims * Float32Array.BYTES_PER_ELEMENT;
  return whole ? [...floatsText.decode(bytes)] : undefined;
}
