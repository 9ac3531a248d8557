import { createHash } from "node:crypto";
import { LRUCache } from "lru-cache";
import { type ColorModel, type Guess, guessColor, type Photo } from "./model.ts";

/** About 200 bytes each. */
const REMEMBERED_PRODUCTS = 200_000;

/** `guessColor`, which would take more time than all else when a catalogue is sent again. */
export function createColorGuesser(): typeof guessColor {
  const guesses = new LRUCache<string, Guess>({ max: REMEMBERED_PRODUCTS });
  const serials = new WeakMap<ColorModel, number>();
  let lastSerial = 0;

  return (model: ColorModel, photos: Photo[]) => {
    if (!serials.has(model)) serials.set(model, ++lastSerial);
    // By content, since a stored digest may be forged.
    const hash = createHash("sha256").update(
      JSON.stringify([serials.get(model), photos.map(({ colors }) => colors)]),
    );
    for (const { vector } of photos) hash.update(new Float32Array(vector));
    const key = hash.digest().toString("latin1", 0, 16);
    const guess = guesses.get(key) ?? guessColor(model, photos);
    guesses.set(key, guess);
    return guess;
  };
}
