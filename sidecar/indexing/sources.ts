import { fingerprint, imageUrl } from "../images/references.ts";
import type { Layout, SourceField } from "../profiles/stored-shape.ts";
import {
  isNull,
  isObject,
  isString,
  type Json,
  stringOf,
  unlessMalformed,
} from "../proxy/json-spans.ts";
import { leaves } from "./field-values.ts";

/** 4,096 dimensions, the most that the cluster takes, with 256 bytes of digits and blanks each. */
const MAX_VECTOR_BYTES = 2 ** 20;

/** A field of the profile, with what one document holds there. */
export interface FieldValues extends SourceField {
  values: Json[];
}

export interface ImageSource {
  slot: string;
  /** Names the image in an error. */
  label: string;
  url: string;
  fingerprint: string;
}

/** What one slot of a document should be made from. */
export type Source =
  | ImageSource
  | { slot: string; label: string; ownVector: Json }
  | { slot: string; label: string; problem: string };

/** Undefined for an object. Shops store `false` or an empty string for "no image". */
function textIn(value: Json): string | undefined {
  if (isObject(value)) return undefined;
  const text = stringOf(value).trim();
  return text === "false" && !isString(value) ? "" : text;
}

function firstTexts(values: Json[], count: number): (string | undefined)[] {
  const texts: (string | undefined)[] = [];
  for (const value of leaves(values)) {
    const text = textIn(value);
    if (text !== "" && !texts.includes(text) && texts.push(text) === count) break;
  }
  return texts;
}

function imagesIn({ path, slots, values }: FieldValues, template: string | undefined): Source[] {
  const texts = unlessMalformed(() => firstTexts(values, slots.length)) ?? [];
  return texts.map((text, at) => {
    const slot = slots[at] as string;
    const label = texts.length > 1 ? `[${path}] image ${at + 1}` : `[${path}]`;
    if (text === undefined) {
      return {
        slot,
        label,
        problem: "holds an object: give the profile the path of the URL in it",
      };
    }
    const url = imageUrl(text, template);
    return { slot, label, url, fingerprint: fingerprint(url) };
  });
}

function vectorIn({ path, slots: [slot = ""], values }: FieldValues, dims: number): Source[] {
  const [ownVector, another] = values.filter((value) => !isNull(value));
  const label = `[${path}]`;
  if (another) return [{ slot, label, problem: "holds several vectors" }];
  if (!ownVector) return [];
  if (ownVector.end - ownVector.start > MAX_VECTOR_BYTES)
    return [{ slot, label, problem: `is far too long for a vector of ${dims} dimensions` }];
  return [{ slot, label, ownVector }];
}

export function sourcesOf({ profile }: Layout, fields: FieldValues[]): Source[] {
  return fields.flatMap((field) =>
    profile.vector ? vectorIn(field, profile.vector.dims) : imagesIn(field, profile.url_template),
  );
}
