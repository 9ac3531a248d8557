/** Labels from titles, after Leboncoin (2020): a title with exactly one color word names its product's color. */

/** Letters that a word may lose and gain, as "bianco" does in "bianche" and "blanc" in "blanches". */
const ENDING = { lost: 2, gained: 3 };
const SHORTEST_STEM = 3;
const WRITTEN_WITHOUT_SPACES = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/u;

/** Without accents, and with one space around each word. */
function plain(text: string): string {
  const letters = text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
  return ` ${letters.replace(/[^\p{L}\p{N}]+/gu, " ").trim()} `;
}

/** What a text that holds the word as a whole must contain. */
const spelling = (word: string): string =>
  WRITTEN_WITHOUT_SPACES.test(word) ? plain(word).trim() : plain(word);

/** A title that is indexed as n-grams also matches "red" in "textured". */
function holdsWord(title: string, word: string): boolean {
  if (WRITTEN_WITHOUT_SPACES.test(word)) return title.includes(spelling(word));
  const inflected = plain(word)
    .trim()
    .split(" ")
    .map((part) => {
      const stem = [...part].slice(0, Math.max(SHORTEST_STEM, part.length - ENDING.lost)).join("");
      return `${stem}\\S{0,${part.length - stem.length + ENDING.gained}}`;
    });
  return new RegExp(` ${inflected.join(" ")} `, "u").test(title);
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
    words.some((other) => plain(other) !== plain(word) && plain(other).includes(spelling(word)));
  const [name, another] = new Set(
    words.filter((word) => !isPartOfAnother(word)).map((word) => names.get(word)),
  );
  return another === undefined ? name : undefined;
}
