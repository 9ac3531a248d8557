import type { Logger } from "pino";
import { errorBody, LookalikeError } from "../errors.ts";
import type { ImageVectors } from "../images/image-vectors.ts";
import { fingerprint, imageUrl } from "../images/references.ts";
import type { Space, StoredSlot, StoredSlots } from "../profiles/stored-shape.ts";
import {
  decode,
  isNull,
  isObject,
  isString,
  type Json,
  stringOf,
  unlessMalformed,
} from "../proxy/json-spans.ts";
import { encode } from "../tokens/codebook.ts";
import { roundedVector, unitVector } from "../tokens/vectors.ts";
import type { Document } from "./documents.ts";
import { leaves } from "./field-values.ts";

/** Works out a document's slots. Never rejects: a bad image becomes a slot with an error. */
export type FillSlots = (
  document: Document,
  stored: StoredSlots | undefined,
) => Promise<Record<string, StoredSlot>>;

function holding(space: Space, vector: Float32Array): StoredSlot {
  const rounded = roundedVector(vector);
  // From the rounded values, so that a vector read back from the cluster gets the same tokens.
  const tokens = space.codebook && encode(space.codebook, new Float32Array(rounded));
  return { tokens, vector: rounded };
}

function ownVector(space: Space, path: string, values: Json[]): StoredSlot[] {
  const [value, ...others] = values.filter((candidate) => !isNull(candidate));
  if (!value) return [];
  const numbers = others.length === 0 ? unlessMalformed(() => decode(value)) : undefined;
  if (Array.isArray(numbers) && numbers.length === 0) return [];
  try {
    return [holding(space, unitVector(numbers, space.dims, `[${path}]`))];
  } catch (error) {
    return [{ error: errorBody(error).error.reason }];
  }
}

export function createSlotFiller(images: ImageVectors, log: Logger): FillSlots {
  async function imageSlot(
    space: Space,
    url: string,
    label: string,
    stored: StoredSlots | undefined,
  ): Promise<StoredSlot> {
    const source = fingerprint(url);
    const kept = Object.values(stored ?? {}).find(
      (slot) => slot?.source === source && slot.vector?.length === space.dims,
    )?.vector;
    try {
      const vector = kept ? new Float32Array(kept) : await images.ofProduct(url);
      return { source, ...holding(space, vector) };
    } catch (error) {
      if (!(error instanceof LookalikeError)) log.error({ err: error }, "an image failed");
      return { source, error: `${label}: ${errorBody(error).error.reason}` };
    }
  }

  function imageSlots(
    { layout }: Document,
    { path, slots, values }: Document["fields"][number],
    stored: StoredSlots | undefined,
  ): Promise<StoredSlot[]> {
    const found = unlessMalformed(() => leaves(values).map(textOrNothing)) ?? [];
    // Shops store `false` or an empty string for "no image".
    const texts = [...new Set(found)].filter((text) => text !== "").slice(0, slots.length);
    const filled = texts.map((text, at) => {
      const label = texts.length > 1 ? `[${path}] image ${at + 1}` : `[${path}]`;
      if (text === undefined) {
        return { error: `${label}: holds an object: give the profile the path of the URL in it` };
      }
      return imageSlot(layout.space, imageUrl(text, layout.profile.url_template), label, stored);
    });
    return Promise.all(filled);
  }

  return async (document, stored) => {
    const { space, profile } = document.layout;
    const byField = document.fields.map(async (field) => {
      const filled = profile.vector
        ? ownVector(space, field.path, field.values)
        : await imageSlots(document, field, stored);
      return filled.map((slot, at) => [field.slots[at], slot]);
    });
    return Object.fromEntries((await Promise.all(byField)).flat());
  };
}

function textOrNothing(value: Json): string | undefined {
  if (isObject(value)) return undefined;
  const text = stringOf(value).trim();
  return text === "false" && !isString(value) ? "" : text;
}
