/** Labels from titles, after Leboncoin (2020): a title with exactly one color word names its product's color. */

/** Letters that a word may gain, as "blanc" does in "blanches". */
const MAX_ENDING = 3;
const WRITTEN_WITHOUT_SPACES = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/u;

/** Without accents, and with one space around each word. */
function plain(text: string): string {
  const letters = text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
  return ` ${letters.replace(/[^\p{L}\p{N}]+/gu, " ").trim()} `;
}

/** A title that is indexed as n-grams also matches "red" in "textured". */
function holdsWord(title: string, word: string): boolean {
  const stem = plain(word).trimEnd();
  if (WRITTEN_WITHOUT_SPACES.test(word)) return title.includes(stem.trimStart());
  return new RegExp(`${stem}\\S{0,${MAX_ENDING}} `, "u").test(title);
}

/** `matched` are the words that the cluster found in the title, with the field's own analyzer. */
export function colorInTitle(
  title: string,
  matched: string[],
  names: Map<string, string>,
): string | undefined {
  const text = plain(title);
  const words = matched.filter((word) => holdsWord(text, word));
  // "Navy blue" is one color word, though "blue" is another.
  const isPartOfAnother = (word: string): boolean =>
    words.some((other) => plain(other) !== plain(word) && plain(other).includes(plain(word)));
  const [name, another] = new Set(
    words.filter((word) => !isPartOfAnother(word)).map((word) => names.get(word)),
  );
  return another === undefined ? name : undefined;
}
