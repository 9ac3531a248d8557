/** PAICM's score for two products' attributes, taken both ways round so that order does not matter. */
import type { Dense } from "../learning/dense.ts";
import { dot, through } from "../learning/dense.ts";

export interface Scorer {
  first: Dense;
  second: Dense;
}

export type Sides = Record<keyof Scorer, Float32Array>;

export const sigmoid = (value: number): number => 1 / (1 + Math.exp(-value));

/** Centred on zero, or every score would start near a quarter of the width, and saturate the loss. */
const squash = (value: number): number => sigmoid(value) - 0.5;

export const sidesOf = ({ first, second }: Scorer, shares: Float32Array): Sides => ({
  first: through(first, shares).map(squash),
  second: through(second, shares).map(squash),
});

export const pairScore = (one: Sides, other: Sides): number =>
  dot(one.first, other.second) + dot(one.second, other.first);
