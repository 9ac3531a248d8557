/** The shop's own fields: reading them, and searching them whether they are keyword or text. */
import { folded } from "../brands/names.ts";
import type { Source } from "../catalogue/entries.ts";
import { leavesOf } from "../catalogue/field-paths.ts";
import { anyOf } from "../search/knn.ts";

/** Reads a document once, and gives the texts at any dotted path. */
export function textsIn(source: Source = {}): (path: string | undefined) => string[] {
  const leaves = [...leavesOf(source)].filter(({ value }) => value !== null && `${value}`.trim());
  return (path) => leaves.filter((leaf) => leaf.path === path).map(({ value }) => `${value}`);
}

/** In a text field this also matches longer values that hold all of its words. */
export const holdsWords = (field: string, value: string): object => ({
  match: { [field]: { query: value, operator: "and", lenient: true } },
});

/** To the cluster an empty text exists, and an export writes one for every empty cell. */
export const lacksValue = (field: string): object =>
  anyOf([
    { bool: { must_not: { exists: { field } } } },
    holdsWords(field, ""),
    { term: { [`${field}.keyword`]: "" } },
  ]);

const wordsOf = (value: string): Set<string> => new Set(folded(value).match(/[\p{L}\p{N}]+/gu));

function isWithin(part: Set<string>, whole: Set<string>): boolean {
  return part.size > 0 && [...part].every((word) => whole.has(word));
}

/**
 * Matches these values, in any spelling of them among `known`. Dynamic mapping's `.keyword` decides
 * where a product has it. Otherwise `known` keeps "shirt" from matching "t-shirt" in a text field.
 */
export function hasValue(field: string, values: string[], known: string[]): object {
  const keys = new Set(values.map(folded));
  const wanted = [...new Set([...values, ...known.filter((each) => keys.has(folded(each)))])];
  const others = known
    .filter((each) => !keys.has(folded(each)))
    .map((name) => ({ name, words: wordsOf(name) }));
  const byWords = wanted.map((value) => {
    const own = wordsOf(value);
    const longer = others.filter(({ words }) => words.size > own.size && isWithin(own, words));
    const must_not = longer.map(({ name }) => holdsWords(field, name));
    return { bool: { filter: holdsWords(field, value), must_not } };
  });
  const exact = `${field}.keyword`;
  return anyOf([
    { terms: { [exact]: wanted } },
    { bool: { filter: anyOf(byWords), must_not: { exists: { field: exact } } } },
  ]);
}
