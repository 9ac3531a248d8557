import type { RandomGenerator } from "pure-rand/types/RandomGenerator";

/** A rejection ends the training with that error. */
export type Progress = (share: number) => Promise<void>;

/** What every fit is given. */
export interface Run {
  random: RandomGenerator;
  progress: Progress;
}

/** Outfits are lists of places in the lists of products. */
export interface Course {
  outfits: number[][];
  readings: Float32Array[];
}

/** The part of a run's progress from `from` to `to`. */
export const during = ({ random, progress }: Run, from: number, to: number): Run => ({
  random,
  progress: (share) => progress(from + share * (to - from)),
});

export const seedFrom = (random: RandomGenerator): number => (random.next() >>> 1) + 1;
