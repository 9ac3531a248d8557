/** A product's brands and text, and how to find a brand's products again. */
import { brandKey } from "../../brands/names.ts";
import { MAX_NAME_LENGTH, MAX_TEXT_LENGTH, type ProductText } from "../../brands/sample.ts";
import type { Source } from "../../catalogue/entries.ts";
import { LookalikeError } from "../../errors.ts";
import type { Profile } from "../../profiles/profile.ts";
import { anyOf } from "../../search/knn.ts";
import { holdsWords, textsIn } from "../field-values.ts";

export interface BrandFields {
  brand: string;
  texts: string[];
}

export function brandFieldsOf({ name, fields = {} }: Profile): BrandFields {
  const texts = [fields.title, fields.description].filter((field) => field !== undefined);
  if (fields.brand && texts.length > 0) return { brand: fields.brand, texts };
  const reason = `similar brands need [fields.brand], and [fields.title] or [fields.description]: add them with PUT /_lookalike/profiles/${name}, then run the job train_brands`;
  throw new LookalikeError("invalid_request", reason);
}

/** One for each of its brands, as a collaboration has two. */
export function productTexts({ brand, texts }: BrandFields, source?: Source): ProductText[] {
  const textsAt = textsIn(source);
  const text = texts.flatMap(textsAt).join("\n").slice(0, MAX_TEXT_LENGTH);
  const names = new Set(textsAt(brand).filter(({ length }) => length <= MAX_NAME_LENGTH));
  return text ? [...names].map((name) => ({ brand: name, text })) : [];
}

/** Without a `.keyword` it may find longer names too, so its hits go through `textsOfBrand`. */
export function ofBrand({ brand: field }: BrandFields, spellings: string[]): object {
  const exact = `${field}.keyword`;
  const queries = spellings.map((spelling) => holdsWords(field, spelling));
  // Scored, which puts "Gap" before "Gap Kids" in a text field.
  const byWords = { dis_max: { queries } };
  return anyOf([
    { terms: { [exact]: spellings } },
    { bool: { must: byWords, must_not: { exists: { field: exact } } } },
  ]);
}

export const textsOfBrand = (fields: BrandFields, key: string, source?: Source): string[] =>
  productTexts(fields, source).flatMap(({ brand, text }) => (brandKey(brand) === key ? text : []));
