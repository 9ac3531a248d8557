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

function imagesIn({ path, slots, values }: FieldValues, template: string | undefined): Source[] {
  const found = unlessMalformed(() => leaves(values).map(textIn)) ?? [];
  const texts = [...new Set(found)].filter((text) => text !== "").slice(0, slots.length);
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

function vectorIn({ path, slots: [slot = ""], values }: FieldValues): Source[] {
  const [ownVector, another] = values.filter((value) => !isNull(value));
  const label = `[${path}]`;
  if (another) return [{ slot, label, problem: "holds several vectors" }];
  return ownVector ? [{ slot, label, ownVector }] : [];
}

export function sourcesOf({ profile }: Layout, fields: FieldValues[]): Source[] {
  return fields.flatMap((field) =>
    profile.vector ? vectorIn(field) : imagesIn(field, profile.url_template),
  );
}
