import type { Dialect } from "../cluster/engine.ts";
import type { CoveredIndex } from "../profiles/coverage.ts";
import { inDialect, slotsInDialect } from "../profiles/dialect.ts";
import {
  eachModel,
  inOrder,
  isForStandby,
  type Layout,
  PRIVATE,
  type SourceField,
  type Space,
  STYLES,
  type Stored,
  type StoredSlot,
  type StoredSlots,
  type StoredStyles,
  type StylesBySpace,
  slotsIn,
  type Waiting,
  waitingIn,
} from "../profiles/stored-shape.ts";
import { styleChanges, stylesOf } from "./styles.ts";

/** After this many passing failures a product shows as failed, though it is still retried. */
const ATTEMPTS_SHOWN_AS_PENDING = 3;

const SLOT_KEYS = [
  "source",
  "digest",
  "etag",
  "modified",
  "tokens",
  "vector",
  "vector_bytes",
  "colors",
  "seal",
  "error",
] as const;
const WAITING_KEYS = ["host", "due", "attempts"] as const;

/** The tag of one product, given its slots in order. */
export type ColorOf = (slots: StoredSlot[]) => string | undefined;

/** Tags with the model, threshold and corrections of the moment. The repair corrects a write that a change overtakes. */
export type Tagger = (index: CoveredIndex, id: string | undefined) => ColorOf;

/** How one product's `lookalike` is made. */
export interface Product {
  layout: Layout;
  /** Of the index that it is written to. */
  dialect?: Dialect;
  colorOf: ColorOf;
}

/** Of one model. */
export interface Slots {
  slots: Record<string, StoredSlot>;
  /** Stored slots that stay as they are. */
  kept?: string[];
}

export interface Result extends Slots {
  standby?: Slots;
  /** Set when the worker has more to do. */
  waiting?: Waiting;
}

/** A product with one bad image is `failed`, and its other images still find it. */
function stateOf(slots: StoredSlot[], waiting?: Waiting): Stored {
  const error = slots.find((slot) => slot.error)?.error;
  const givenUp = error && (waiting?.attempts ?? 0) > ATTEMPTS_SHOWN_AS_PENDING;
  if (waiting && !givenUp) return { state: "pending", error };
  if (error) return { state: "failed", error };
  return slots.length > 0 ? { state: "ready" } : {};
}

function statusOf({ layout, colorOf }: Product, slots: StoredSlots, waiting?: Waiting): Stored {
  const held = inOrder(layout, slots);
  const status = stateOf(held, isForStandby(waiting) ? undefined : waiting);
  return status.state ? { ...status, color: colorOf(held) } : status;
}

/** The value of `lookalike` in a whole document. It has none when it has no image. */
export function addedToWhole(product: Product, result: Result): Stored | undefined {
  const { slots, standby, waiting } = result;
  const status = statusOf(product, slots, waiting);
  if (!status.state) return undefined;
  const { layout, dialect } = product;
  const spaces = bySpace(
    layout,
    slotsInDialect(dialect, slots),
    slotsInDialect(dialect, standby?.slots),
  );
  const styles = stylesBySpace(layout, (own) => stylesOf(own, spaces[own.space.id] ?? {}, dialect));
  return { ...status, [PRIVATE]: { ...(waiting && { waiting }), ...spaces, ...styles } };
}

/** Leaves out a model that has none, and is empty when no model has any. */
function stylesBySpace(
  layout: Layout,
  find: (own: Layout) => StoredStyles,
): { [STYLES]?: StylesBySpace } {
  const all = eachModel(layout).map((own) => [own.space.id, find(own)] as const);
  const held = all.filter(([, styles]) => Object.keys(styles).length > 0);
  return held.length > 0 ? { [STYLES]: Object.fromEntries(held) } : {};
}

/** Leaves out a model that has no slots. */
function bySpace(
  { space, standby }: Layout,
  slots: StoredSlots,
  onStandby: StoredSlots = {},
): Record<string, StoredSlots> {
  const all = { [space.id]: slots, ...(standby && { [standby.id]: onStandby }) };
  return Object.fromEntries(Object.entries(all).filter(([, each]) => Object.keys(each).length > 0));
}

interface Merge extends Product {
  /** The fields that the result is for. The slots of the others stay as they are. */
  fields: SourceField[];
  mappedSlots: string[];
  /** Undefined when it could not be read. */
  stored: Stored | undefined;
  /** Another sidecar may add to the document before this lands, so what was not seen is cleared too. */
  othersWrite?: boolean;
}

function changesIn(merge: Merge, space: Space, { slots, kept }: Slots): StoredSlots {
  const { layout, fields, mappedSlots, stored } = merge;
  const before = stored && slotsIn(stored, space);
  const certain = merge.othersWrite ? undefined : before;
  const changes: StoredSlots = {};
  // With every field at hand, the slots of fields that have left the profile go too.
  const names = [
    ...fields.flatMap((field) => field.slots),
    ...(fields.length < layout.fields.length ? [] : Object.keys(before ?? {})),
  ];
  for (const name of names.filter((each) => !kept?.includes(each))) {
    const slot = slots[name] && inDialect(merge.dialect, slots[name]);
    if (slot) changes[name] = overwriting(certain && (certain[name] ?? {}), slot, SLOT_KEYS);
    else if (before?.[name] || (!certain && mappedSlots.includes(name))) changes[name] = null;
  }
  return changes;
}

/**
 * The value to merge into a stored document. Objects merge key by key, so what earlier images left
 * is cleared with nulls. When `stored` is known, only the keys that it holds get one, and an update
 * that changes nothing stays a `noop`.
 */
export function addedToPartial(merge: Merge, result: Result): Stored | undefined {
  const { layout, fields, stored } = merge;
  if (fields.length === 0) return undefined;
  const before = stored && slotsIn(stored, layout.space);
  const certain = merge.othersWrite ? undefined : stored;
  const changes = changesIn(merge, layout.space, result);
  // Even with nothing to put there, or it would keep an old image's vector for a new one.
  const onStandby =
    layout.standby && changesIn(merge, layout.standby, result.standby ?? { slots: {} });
  const othersRemain = fields.length < layout.fields.length;

  const waitedFor = waitingIn(stored) ?? (stored?.state === "pending" ? {} : undefined);
  // The back-off of an image that is being replaced does not pass to the others.
  const replacesFailure = Object.keys(changes).some((name) => before?.[name]?.error);
  const inherited = waitedFor && replacesFailure ? { host: waitedFor.host } : waitedFor;
  const reasons = isForStandby(waitedFor)
    ? [result.waiting, othersRemain || result.kept?.length ? waitedFor : undefined]
    : [result.waiting, othersRemain ? inherited : undefined];
  // Work for the active model brings the other along.
  const waiting = reasons.find((each) => each && !isForStandby(each)) ?? reasons.find(Boolean);
  const status = statusOf(merge, { ...before, ...changes }, waiting);
  // With one field cleared and the others unknown, the stored state is the best that is known.
  const keepsStatus = !stored && !status.state && othersRemain;
  const added = keepsStatus ? {} : overwriting(certain, status, ["state", "error", "color"]);

  const spaces = bySpace(layout, changes, onStandby);
  // The main image is most likely in the first field, and nothing is known of that one.
  const keepsStyles = keepsStatus || (!stored && fields[0]?.path !== layout.fields[0]?.path);
  const styles = stylesBySpace(layout, (own) => {
    const slots = { ...slotsIn(stored, own.space), ...spaces[own.space.id] };
    return keepsStyles ? {} : styleChanges(own, slots, certain, merge.dialect);
  });
  const inPrivate: NonNullable<Stored[typeof PRIVATE]> = { ...spaces, ...styles };
  if (waiting) inPrivate.waiting = overwriting(stored && (waitedFor ?? {}), waiting, WAITING_KEYS);
  else if (!stored || waitingIn(stored)) inPrivate.waiting = null;
  if (Object.keys(inPrivate).length > 0) return { ...added, [PRIVATE]: inPrivate };
  return Object.keys(added).length > 0 ? added : undefined;
}

/** `next`, with a null for each of `keys` that it lacks and `before` may hold. */
function overwriting<T extends object>(
  before: T | undefined,
  next: T,
  keys: readonly (keyof T)[],
): T {
  const stale = keys.filter((key) => next[key] === undefined && (!before || before[key]));
  return { ...next, ...Object.fromEntries(stale.map((key) => [key, null])) };
}
