import { median, quickselect } from "simple-statistics";
import { type Codebook, firstToken } from "./codebook.ts";

/** `reach` is measured to where this many images lie. */
const NEIGHBOURHOOD = 100;
/** Few queries probe more cells, so the others are sorted only when they are needed. */
const SORTED_FIRST = 96;
/** A query at a centroid has a reach of 0. */
const LEAST_REACH = 1e-6;

/** When a position has been probed enough. */
export interface Enough {
  /** The images that its cells must hold. */
  candidates: number;
  /** How sure it must then be that the other cells hold no neighbour. See `Probes`. */
  certainty?: number;
}

export interface Probes {
  /** For each position, the tokens of the nearest cells. */
  tokens: number[][];
  /** The images in the probed cells. This and the next two are the least of any position. */
  held: number;
  /** The images in the nearest cell that has any, which may all be near-duplicates. */
  crowd: number;
  /**
   * The images held, times the square of how much further the next cell is than the reach, over the
   * reach, all in squared distances. It grows slowly where many cells are about as near.
   */
  certainty: number;
  /** How far the query is from the index's images: the distance to the cells that hold some. */
  reach: number;
}

/**
 * Takes the nearest cells of each position, given the squared distances to all. A fixed number of
 * cells would find nothing for a photo of something that the shop does not sell.
 */
export function chooseProbes(
  codebook: Codebook,
  distances: Float32Array,
  imagesInCell: Uint32Array,
  { candidates, certainty: wanted = 0 }: Enough,
): Probes {
  const { m, k } = codebook;
  const all: Probes = {
    tokens: [],
    held: Infinity,
    crowd: Infinity,
    certainty: Infinity,
    reach: 0,
  };
  for (let first = 0; first < m * k; first += k) {
    const probed: number[] = [];
    let [held, crowd, edge, certainty] = [0, 0, 0, 0];
    for (const centroid of outwards(distances.subarray(first, first + k))) {
      const cell = first + centroid;
      const distance = Math.max(LEAST_REACH, distances[cell] as number);
      if (held < NEIGHBOURHOOD) edge = distance;
      certainty = (held * (distance - edge) ** 2) / edge;
      if (probed.length > 0 && held >= candidates && certainty >= wanted) break;
      probed.push(firstToken(codebook) + cell);
      held += imagesInCell[cell] as number;
      crowd ||= held;
    }
    all.tokens.push(probed);
    all.held = Math.min(all.held, held);
    all.crowd = Math.min(all.crowd, crowd);
    all.certainty = Math.min(all.certainty, certainty);
    all.reach = Math.hypot(all.reach, Math.sqrt(edge));
  }
  return all;
}

/** A query that is sure early still probes this much of what the usual one does. */
const LEAST_OF_USUAL = 0.6;

/**
 * What makes the usual one of these queries probe `candidates` images. With one position, the others
 * probe until they are as certain: that takes a third fewer images than a fixed number, and holds
 * for queries far from the index. With several, each position takes the fixed number.
 */
export function enoughFor(
  codebook: Codebook,
  queries: Float32Array[],
  imagesInCell: Uint32Array,
  candidates: number,
): Enough {
  if (codebook.m > 1) return { candidates };
  const certainties = queries.map(
    (distances) => chooseProbes(codebook, distances, imagesInCell, { candidates }).certainty,
  );
  return { candidates: LEAST_OF_USUAL * candidates, certainty: median(certainties) };
}

function* outwards(distances: Float32Array): Generator<number> {
  yield* nearestFirst(distances, SORTED_FIRST);
  yield* nearestFirst(distances).subarray(SORTED_FIRST);
}

/** Sorts numbers and not indices, which needs no comparator. A float's bits rise as it does. */
export function nearestFirst(distances: Float32Array, count = Infinity): Float64Array {
  const { length } = distances;
  const bits = new Int32Array(distances.buffer, distances.byteOffset, length);
  const keys = new Float64Array(length);
  for (let at = 0; at < length; at++) keys[at] = Math.max(0, bits[at] as number) * length + at;
  if (count < length) quickselect(keys as unknown as number[], count, 0, length - 1);
  const nearest = keys.subarray(0, count).sort();
  for (let at = 0; at < nearest.length; at++) nearest[at] = (nearest[at] as number) % length;
  return nearest;
}
