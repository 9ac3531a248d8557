import { type Codebook, distancesTo, firstToken } from "./codebook.ts";

/** `reach` is measured to where this many images lie. */
const NEIGHBOURHOOD = 100;

export interface Probes {
  /** For each position, the tokens of the nearest cells. */
  tokens: number[][];
  /** How far the query is from the index's images: the distance to the cells that hold some. */
  reach: number;
  /** The images in its own cell, where any near-duplicates of it are. Of several cells, the fewest. */
  crowd: number;
}

/**
 * Takes the nearest cells of each position until they hold `candidates` images. A fixed number of
 * cells would find nothing for a photo of something that the shop does not sell.
 */
export function chooseProbes(
  codebook: Codebook,
  vector: Float32Array,
  imagesInCell: Uint32Array,
  candidates: number,
): Probes {
  let squaredReach = 0;
  let crowd = Infinity;
  const tokens = Array.from({ length: codebook.m }, (_, position) => {
    const distances = distancesTo(codebook, vector, position);
    const probed: number[] = [];
    let held = 0;
    let edge = 0;
    for (const centroid of nearestFirst(distances)) {
      const cell = position * codebook.k + centroid;
      probed.push(firstToken(codebook) + cell);
      if (held < NEIGHBOURHOOD) edge = distances[centroid] as number;
      held += imagesInCell[cell] as number;
      if (probed.length === 1) crowd = Math.min(crowd, held);
      if (held >= candidates) break;
    }
    squaredReach += edge;
    return probed;
  });
  return { tokens, reach: Math.sqrt(squaredReach), crowd };
}

/** Sorts numbers and not indices, which needs no comparator. A float's bits rise as it does. */
export function nearestFirst(distances: Float32Array): Float64Array {
  const { length } = distances;
  const bits = new Uint32Array(distances.buffer);
  const keys = new Float64Array(length);
  for (let centroid = 0; centroid < length; centroid++)
    keys[centroid] = (bits[centroid] as number) * length + centroid;
  keys.sort();
  for (let at = 0; at < length; at++) keys[at] = (keys[at] as number) % length;
  return keys;
}
