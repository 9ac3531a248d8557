/**
 * Finds the attribute that spoils a pair. The paper takes the one that is farthest from the nearest
 * prototype, which mostly names rare values. Here the prototypes propose, and the scorer decides.
 */
import { addTo, softmax } from "../learning/dense.ts";
import type { Segment } from "./attributes.ts";
import { halvesOf, type Prototype, squaredDistance } from "./prototypes.ts";

/** A prototype's voice falls by e to this power with each unit of squared distance. */
const SHARPNESS = 2;
/** A value is offered only where the prototypes give it this share. */
const MIN_SHARE = 0.02;
const MAX_OFFERED = 3;

export interface Match {
  prototype: Prototype;
  /** The prototype's side for the first product. */
  side: Float32Array;
  distance: number;
}

/** Each prototype both ways round, the nearest first. */
export function matchesOf(
  prototypes: Prototype[],
  one: Float32Array,
  other: Float32Array,
): Match[] {
  const matches = prototypes.flatMap((prototype) =>
    [halvesOf(prototype.shares), halvesOf(prototype.shares).reverse()].map((halves) => {
      const [side, far] = halves as [Float32Array, Float32Array];
      return {
        prototype,
        side,
        distance: squaredDistance(one, side) + squaredDistance(other, far),
      };
    }),
  );
  return matches.sort((a, b) => a.distance - b.distance);
}

export interface Edit {
  /** By how much the score rises when the attribute is as the near prototypes have it. */
  gain: number;
  /** Values that raise the score, the best first. */
  better: string[];
}

/** `scoreWith` scores the outfit with other shares in this product's place. */
export function editOf(
  { names, from, to, weight }: Segment,
  shares: Float32Array,
  matches: Match[],
  scoreWith: (shares: Float32Array) => number,
): Edit {
  const apart = matches.map(
    ({ side, distance }) => distance - squaredDistance(shares, side, from, to),
  );
  const voices = softmax(
    Float32Array.from(apart, (distance) => -distance),
    SHARPNESS,
  );
  const proposed = new Float32Array(names.length);
  for (const [at, { side }] of matches.entries()) addTo(proposed, side, voices[at], from);

  const now = scoreWith(shares);
  const offers = names.flatMap((name, at) => {
    const share = (proposed[at] as number) / weight;
    if (share < Math.min(MIN_SHARE, 1 / names.length)) return [];
    const edited = shares.slice().fill(0, from, to);
    edited[from + at] = weight;
    return [{ name, share, gain: scoreWith(edited) - now }];
  });
  const total = offers.reduce((sum, { share }) => sum + share, 0);
  return {
    gain: offers.reduce((sum, { share, gain }) => sum + (share * gain) / total, 0),
    better: offers
      .filter(({ gain }) => gain > 0)
      .sort((a, b) => b.gain - a.gain)
      .slice(0, MAX_OFFERED)
      .map(({ name }) => name),
  };
}
