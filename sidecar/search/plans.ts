import type { Codebook } from "../tokens/codebook.ts";
import { chooseProbes } from "../tokens/probes.ts";
import { MAX_K } from "./clause.ts";

/** Audits measure precision at this many neighbours, so they vouch for no larger search. */
export const AUDITED_K = 100;

const MAX_CHANGE_TO_INHERIT = 0.2;

/** How one search finds its neighbours. */
export interface Plan {
  name: "exact" | "scan" | "probe";
  /** How many of the best int8 scores each shard rescores in float32. */
  depth: number;
  /** A candidate holds one of the tokens in at least `t` positions. */
  probes?: { tokens: number[][]; t: number };
}

/** What an audit has shown to hold on one index. */
export interface Probing {
  codebook: number;
  depth: number;
  t: number;
  /** The probed cells held this many of the index's `images` at the time. */
  candidates: number;
  images: number;
  /** Queries further from the index than the audit's own are scanned instead. */
  maxReach: number;
  /** The lower confidence bound of its precision. */
  precision: number;
  /** The census at the time, to tell whether another index holds the same catalogue. */
  imagesInCell: number[];
}

/** How many images each cell of a codebook holds in one index. */
export interface Census {
  imagesInCell: Uint32Array;
  images: number;
}

export const exactPlan: Plan = { name: "exact", depth: MAX_K };

export const scanPlan = (k: number): Plan => ({
  name: "scan",
  depth: Math.min(MAX_K, Math.max(1_000, 10 * k)),
});

export function probingPlan(
  probing: Omit<Probing, "precision" | "imagesInCell">,
  codebook: Codebook,
  census: Census,
  vector: Float32Array,
): Plan {
  // An index that has grown keeps the audited share, and one that has shrunk the audited count.
  const candidates = probing.candidates * Math.max(1, census.images / probing.images);
  const { tokens, reach, crowd } = chooseProbes(codebook, vector, census.imagesInCell, candidates);
  if (reach > probing.maxReach) return scanPlan(AUDITED_K);
  // int8 scores cannot tell near-duplicates apart, so a crowded cell is rescored as deeply as a scan.
  const depth = Math.min(probing.depth + crowd, scanPlan(AUDITED_K).depth);
  return { name: "probe", depth, probes: { tokens, t: probing.t } };
}

/** Whether an index holds nearly the images that were audited: as many, and in the same cells. */
export function resemblesAudited({ imagesInCell: audited }: Probing, census: Census): boolean {
  let [moved, total] = [0, 0];
  for (const [cell, count] of audited.entries()) {
    moved += Math.abs(count - (census.imagesInCell[cell] as number));
    total += count;
  }
  return moved <= MAX_CHANGE_TO_INHERIT * total;
}
