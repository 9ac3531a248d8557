/** What Lookalike keeps in a document, and its mapping. Described in docs/architecture.md. */

import type { estypes } from "@elastic/elasticsearch";
import type { Dialect } from "../cluster/engine.ts";
import type { ModelInfo } from "../embedding/embedder.ts";
import type { Look } from "../outfits/product.ts";
import { STYLE_DIMS } from "../outfits/style.ts";
import { styleBanks } from "../store/schema.ts";
import type { Codebook } from "../tokens/codebook.ts";
import type { Pins } from "./pins.ts";
import { fieldKey, type Profile } from "./profile.ts";

export const ROOT = "lookalike";
/** Holds all that is private. Its name carries the version of the format. */
export const PRIVATE = "private_v1";

/** In an update, null clears a key. */
type Clearable<T> = { [Key in keyof T]?: T[Key] | null };

/** One image. */
export type StoredSlot = Clearable<{
  /** A hash of the image's URL, as decimal text. */
  source: string;
  /** A hash of the file, and its host's validators. */
  digest: string;
  etag: string;
  modified: string;
  tokens: number[];
  vector: number[];
  /** In the script dialect: `vector` again, as little-endian float32 in base64. */
  vector_bytes: string;
  /** The colors of the product in it, from which its tag can be worked out again. */
  colors: string;
  /** Shows that a sidecar made all this from that URL. */
  seal: string;
  error: string;
}>;

export type StoredSlots = Record<string, StoredSlot | null>;

/** The document's place in the queue of unfinished work. The queue is nowhere else. */
export type Waiting = Clearable<{
  /** A hash of the host that it waits for. */
  host: number;
  /** Not before this time, in milliseconds since 1970. */
  due: number;
  /** Background attempts that met a passing failure. */
  attempts: number;
}>;

export const WAITING = `${ROOT}.${PRIVATE}.waiting`;

/**
 * In place of a host: the product is finished, but for the model on standby. A small number would
 * match a shop's searches over all fields.
 */
export const STANDBY_HOST = 2 ** 48;

export const isForStandby = (waiting: Waiting | undefined): boolean =>
  waiting?.host === STANDBY_HOST;

/** Holds the style vectors, under the id of the space that they were made from. */
export const STYLES = "styles";
type Bank = (typeof styleBanks)[number];

/** `stamp` tells which trained model the vector is from, and `kind` which category it sees in the photo. */
export type StoredStyles = Clearable<
  Record<Bank, { stamp: number; kind?: number; vector: number[]; vector_bytes?: string | null }>
>;
export type StylesBySpace = Record<string, StoredStyles | null>;

export type Stored = Clearable<{
  state: "ready" | "pending" | "failed";
  error: string;
  color: string;
  /** `waiting`, `styles`, and the slots of each space under its id. */
  [PRIVATE]: Record<string, StoredSlots | Waiting | StylesBySpace | null>;
}>;

export const slotsIn = (stored: Stored | undefined, space: Space): StoredSlots =>
  (stored?.[PRIVATE]?.[space.id] ?? {}) as StoredSlots;

export const waitingIn = (stored: Stored | undefined): Waiting | undefined =>
  (stored?.[PRIVATE]?.waiting ?? undefined) as Waiting | undefined;

export const stylesIn = (stored: Stored | undefined, { id }: Pick<Space, "id">): StoredStyles =>
  (stored?.[PRIVATE]?.[STYLES] as StylesBySpace | undefined)?.[id] ?? {};

/** An outfit model whose vectors writes store. */
export interface WrittenStyle {
  bank: Bank;
  stamp: number;
  kindOf(look: Look): number;
  vectorOf(look: Look): number[];
}

export type FindStyles = (profile: string, spaceId: string) => WrittenStyle[];

export interface CodebooksInUse {
  /** The one that searches probe. */
  readonly codebook?: Codebook;
  /** Every one whose tokens a write stores, by id. */
  readonly written: Codebook[];
}

export type FindCodebooks = (profile: string, spaceId: string) => CodebooksInUse;

/** Vectors that may be compared with each other. */
export interface Space extends CodebooksInUse {
  /** Part of every field name, because a mapping can never be undone. */
  id: string;
  dims: number;
  /** What puts photos in this space. Absent for a shop's own vectors of no known model. */
  model?: ModelInfo;
  readonly styles: WrittenStyle[];
}

export interface SourceField {
  path: string;
  /** The names of the slots that the field's values take, in order. */
  slots: string[];
}

/** What a product's slots hold, main image first. */
export const inOrder = ({ fields }: Layout, slots: StoredSlots): StoredSlot[] =>
  fields.flatMap((field) => field.slots.flatMap((name) => slots[name] ?? []));

/** A profile, with what follows from it and from its models. */
export interface Layout {
  profile: Profile;
  pins: Pins;
  space: Space;
  /** Written beside `space`, while the profile changes model. */
  standby?: Space;
  /** Here `space` is the one on standby, for work on that model alone. */
  onStandby?: boolean;
  fields: SourceField[];
}

export const standbyOf = ({ standby, ...layout }: Layout): Layout | undefined =>
  standby && { ...layout, space: standby, onStandby: true };

/** The profile through each of its models, the active one first. */
export const eachModel = (layout: Layout): Layout[] =>
  [layout, standbyOf(layout)].filter((each) => each !== undefined);

export function layoutOf(
  profile: Profile,
  pins: Pins,
  codebooks: FindCodebooks,
  styles: FindStyles,
): Layout {
  const { vector } = profile;
  const paths = vector ? [vector.field] : (profile.images ?? []);
  const length = vector ? 1 : profile.slots;

  function spaceOf(model: ModelInfo | undefined): Space {
    const id = model?.id ?? `own_${vector?.dims}`;
    return {
      id,
      dims: (model ?? vector)?.dims as number,
      model,
      // Looked up on each use: a job keeps its layout for hours, and must not undo a new codebook.
      get codebook() {
        return codebooks(profile.name, id).codebook;
      },
      get written() {
        return codebooks(profile.name, id).written;
      },
      get styles() {
        return styles(profile.name, id);
      },
    };
  }

  return {
    profile,
    pins,
    space: spaceOf(pins.active?.model),
    standby: pins.standby && spaceOf(pins.standby.model),
    fields: paths.map((path) => ({
      path,
      slots: Array.from({ length }, (_, at) => `${fieldKey(path)}_${at}`),
    })),
  };
}

export const slotField = (space: Pick<Space, "id">, slot: string, part: keyof StoredSlot): string =>
  `${ROOT}.${PRIVATE}.${space.id}.${slot}.${part}`;

export const styleField = (space: Space, bank: Bank, part: "stamp" | "kind" | "vector"): string =>
  `${ROOT}.${PRIVATE}.${STYLES}.${space.id}.${bank}.${part}`;

function vectorMapping(
  dialect: Dialect,
  dims: number,
  type: "flat" | "int8_flat",
): Record<string, estypes.MappingProperty> {
  if (dialect === "script") return { vector_bytes: { type: "binary", doc_values: true } };
  const index_options = { type };
  return {
    vector: { type: "dense_vector", dims, index: true, similarity: "dot_product", index_options },
  };
}

/** Both banks at once: they are all that any number of trainings will need. */
function stylesMapping(space: Space, dialect: Dialect): estypes.MappingObjectProperty {
  const bank: estypes.MappingObjectProperty = {
    properties: {
      stamp: { type: "long" },
      kind: { type: "long" },
      ...vectorMapping(dialect, STYLE_DIMS, "flat"),
    },
  };
  const banks = Object.fromEntries(styleBanks.map((name) => [name, bank]));
  return { properties: { [space.id]: { properties: banks } } };
}

export function mappingOf(
  space: Space,
  slots: string[],
  dialect: Dialect,
  withStyles = false,
): estypes.MappingObjectProperty {
  const slotMapping: estypes.MappingObjectProperty = {
    properties: {
      source: { type: "long", coerce: true, doc_values: false },
      tokens: { type: "long" },
      ...vectorMapping(dialect, space.dims, "int8_flat"),
    },
  };
  const slotMappings = Object.fromEntries(slots.map((slot) => [slot, slotMapping]));
  return {
    dynamic: false,
    properties: {
      [PRIVATE]: {
        properties: {
          waiting: { properties: { host: { type: "long" }, due: { type: "long" } } },
          [space.id]: { properties: slotMappings },
          ...(withStyles && { [STYLES]: stylesMapping(space, dialect) }),
        },
      },
    },
  };
}
