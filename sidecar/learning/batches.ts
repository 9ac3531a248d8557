import { uniformInt } from "pure-rand/distribution/uniformInt";
import type { RandomGenerator } from "pure-rand/types/RandomGenerator";

/** Deals out the items without end, in a new order each time that they run out. */
export function createDealer<Item>(
  items: Item[],
  random: RandomGenerator,
): (count: number) => Item[] {
  const deck = [...items];
  let left = 0;
  function next(): Item {
    left ||= deck.length;
    const drawn = uniformInt(random, 0, --left);
    [deck[drawn], deck[left]] = [deck[left] as Item, deck[drawn] as Item];
    return deck[left] as Item;
  }
  return (count) => Array.from({ length: count }, next);
}

/** Factors that drop each value with the chance `rate`, and keep the mean as it is. */
export function dropoutMask(length: number, rate: number, random: RandomGenerator): Float32Array {
  const mask = new Float32Array(length);
  const [cut, kept] = [rate * 256, 1 / (1 - rate)];
  for (let at = 0, bits = 0; at < length; at++, bits >>>= 8) {
    if (at % 4 === 0) bits = random.next();
    mask[at] = (bits & 255) < cut ? 0 : kept;
  }
  return mask;
}

/** Enough steps for `passes` over the examples, within bounds. */
export const stepsFor = (
  examples: number,
  { passes, batch, min, max }: { passes: number; batch: number; min: number; max: number },
): number => Math.min(max, Math.max(min, Math.ceil((passes * examples) / batch)));
