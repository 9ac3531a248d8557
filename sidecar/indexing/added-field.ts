import {
  PRIVATE,
  type Stored,
  type StoredSlot,
  type StoredSlots,
} from "../profiles/stored-shape.ts";
import type { Document } from "./documents.ts";

const CLEARED: Required<StoredSlot> = { source: null, tokens: null, vector: null, error: null };

export const slotsIn = (
  stored: Stored | undefined,
  { layout }: Document,
): StoredSlots | undefined => stored && (stored[PRIVATE]?.[layout.space.id] ?? {});

/** A product with one bad image is `failed`, and its other images still find it. */
function summary(slots: (StoredSlot | null | undefined)[]): Pick<Stored, "state" | "error"> {
  const error = slots.find((slot) => slot?.error)?.error;
  if (error) return { state: "failed", error };
  return slots.some((slot) => slot) ? { state: "ready" } : {};
}

/** The value of `lookalike` in a whole document. It has none when it has no image. */
export function addedToWhole(
  { layout }: Document,
  slots: Record<string, StoredSlot>,
): Stored | undefined {
  const status = summary(Object.values(slots));
  return status.state ? { ...status, [PRIVATE]: { [layout.space.id]: slots } } : undefined;
}

/**
 * The value to merge into a stored document. Objects merge key by key, so what earlier images left
 * is cleared with nulls. When `stored` could be read, only the keys that it holds get one, and an
 * update that changes nothing stays a `noop`.
 */
export function addedToPartial(
  document: Document,
  slots: Record<string, StoredSlot>,
  mappedSlots: string[],
  stored: Stored | undefined,
): Stored | undefined {
  const { layout, fields } = document;
  if (fields.length === 0) return undefined;
  const before = slotsIn(stored, document);
  const touched = fields.flatMap((field) => field.slots);

  const changes: StoredSlots = {};
  for (const name of touched) {
    const slot = slots[name];
    if (slot) changes[name] = overwriting(before ? (before[name] ?? {}) : undefined, slot, CLEARED);
    else if (before ? before[name] : mappedSlots.includes(name)) changes[name] = null;
  }

  const everySlot = layout.fields.flatMap((field) => field.slots);
  const after = everySlot.map((name) => (touched.includes(name) ? slots[name] : before?.[name]));
  const status = summary(after);
  // With one field cleared and the others unknown, the stored state is the best that is known.
  const keepsStatus = !stored && !status.state && fields.length < layout.fields.length;
  const added = keepsStatus ? {} : overwriting(stored, status, { state: null, error: null });
  if (Object.keys(changes).length === 0) return Object.keys(added).length > 0 ? added : undefined;
  return { ...added, [PRIVATE]: { [layout.space.id]: changes } };
}

/** `next`, with a null for each key of `cleared` that it lacks and `before` may hold. */
function overwriting<T extends object>(before: T | undefined, next: T, cleared: T): T {
  const stale = (Object.keys(cleared) as (keyof T)[]).filter(
    (key) => next[key] === undefined && (!before || before[key]),
  );
  return { ...next, ...Object.fromEntries(stale.map((key) => [key, null])) };
}
