/** Runs in a child process. */
import { readFloats, type Task } from "../jobs/child.ts";
import { AUDITED_K } from "../search/plans.ts";
import type { Codebook } from "../tokens/codebook.ts";
import { defaultK, MIN_VECTORS_A_CENTROID } from "../tokens/shapes.ts";
import {
  courseOf,
  type Simulated,
  simulateCodebook,
  simulateRounding,
} from "../tokens/simulation.ts";
import { trainFast } from "../tokens/train-fast.ts";
import { rowsOf } from "../tokens/vectors.ts";
import { type OfflinePoint, withFrontier } from "./report.ts";

const QUERIES = 300;
/** The rest trains the codebooks, which must not have seen what they are tested on. */
const SEARCHED_SHARE = 0.4;
const MIN_NEIGHBOURS = 10;
const ROUNDS = 6;
const VECTORS_A_CENTROID = 30;
const ROUNDINGS = [
  { m: 32, decimals: 1 },
  { m: 64, decimals: 2 },
];

export interface Exploration {
  /** The floats that come with it: rows of `dims`, in random order. */
  values: number;
  dims: number;
  products: number;
  seed: number;
  written: Codebook[];
}

export type Explored = Omit<OfflinePoint, "frontier">;

/** Inverted files, a multi-index, a middle way, and the published shape. */
function shapesFor(products: number, dims: number): { m: number; k: number }[] {
  const cells = defaultK(products, dims, 1);
  const several = [2, 8, 64].map((m) => ({ m, k: defaultK(products, dims, m) }));
  return [{ m: 1, k: cells / 4 }, { m: 1, k: cells / 2 }, { m: 1, k: cells }, ...several];
}

export const explore: Task<Exploration, Explored[]> = async (input, progress) => {
  const { dims, products, seed, written } = input;
  const sample = await readFloats(input.values);
  const searched = Math.floor((SEARCHED_SHARE * sample.length) / dims);
  const [queriesEnd, imagesEnd] = [QUERIES * dims, (QUERIES + searched) * dims];
  // The nearest few in a sample lie as far out as the nearest 100 in the whole index.
  const neighbours = Math.max(MIN_NEIGHBOURS, Math.round((AUDITED_K * searched) / products));
  const images = sample.subarray(queriesEnd, imagesEnd);
  const course = courseOf(images, sample.subarray(0, queriesEnd), { dims, neighbours });
  const training = rowsOf(sample.subarray(imagesEnd), dims);
  const shapes = shapesFor(products, dims).filter(
    ({ m, k }) => m <= dims && k >= 2 && k * MIN_VECTORS_A_CENTROID <= training.length,
  );

  const points: Explored[] = [];
  const add = (about: Omit<Explored, keyof Simulated>, found: Simulated[]): void => {
    // Only an encoder's own frontier is worth storing.
    const marked = withFrontier(
      found,
      ({ work }) => work,
      ({ precision }) => precision,
    );
    for (const { frontier, ...point } of marked) if (frontier) points.push({ ...about, ...point });
  };
  for (const [at, shape] of [...written, ...shapes].entries()) {
    const { m, k } = shape;
    const known = written[at];
    const some = training.slice(0, k * VECTORS_A_CENTROID);
    const codebook = known ?? (await trainFast(some, { m, k, seed, rounds: ROUNDS }));
    const found = await simulateCodebook(course, codebook);
    add({ encoder: "subvectors", codebook: known?.id, m, k }, found);
    await progress((at + 1) / (written.length + shapes.length + 1));
  }
  for (const { m: wanted, decimals } of ROUNDINGS) {
    const m = Math.min(wanted, dims);
    add({ encoder: "rounding", m, decimals }, simulateRounding(course, m, decimals));
  }
  return points;
};
