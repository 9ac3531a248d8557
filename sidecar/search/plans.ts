import { z } from "zod";
import type { Codebook } from "../tokens/codebook.ts";
import { distancesToCells } from "../tokens/distances.ts";
import { chooseProbes, type Enough } from "../tokens/probes.ts";
import { MAX_K } from "./clause.ts";

/** Audits measure precision at this many neighbours, so they vouch for no larger search. */
export const AUDITED_K = 100;

/** Past this share of the images, a scan is about as fast. */
export const MAX_SHARE = 0.5;
/** Reading a posting that the filter then drops costs about this much of scoring an image. */
const POSTING_COST = 0.25;
/** The cluster takes 1,024 clauses or more, and the caller's own query needs some. */
const MAX_PROBE_CLAUSES = 800;

/** How one search finds its neighbours. */
export interface Plan {
  name: "exact" | "scan" | "probe";
  /** How many of the best int8 scores each shard rescores in float32. */
  depth: number;
  /** A candidate holds one of the tokens in at least `t` positions. */
  probes?: { codebook: Codebook; tokens: number[][]; t: number };
}

/** What the tuner chooses. */
export const probeSettings = z.strictObject({
  codebook: z.int(),
  share: z
    .number()
    .positive()
    .max(MAX_SHARE)
    .describe("Of the images, in each position's probes of the usual query."),
  t: z.int().min(1).describe("The positions in which a candidate must match."),
  oversample: z.number().min(1).max(10).describe("Candidates rescored for each neighbour."),
});
export type ProbeSettings = z.infer<typeof probeSettings>;

export interface Probing extends ProbeSettings {
  /** With tokens, when it was measured. */
  images: number;
  enough: Enough;
  /** Queries further from the index than this are scanned instead. */
  maxReach: number;
}

/** What has been shown to hold on one index, with one codebook. */
export interface ProvenProbing extends Probing {
  /** Proven on an earlier build, so it holds only while the cells are filled alike. */
  lent?: boolean;
  /** The lower confidence bound of its precision, and the same under filters if it held there. */
  precision: number;
  filteredPrecision?: number;
  /** The census at the time, to tell how far the catalogue has changed. */
  imagesInCell: number[];
}

/** How many images each cell of a codebook holds, in one index or under one filter. */
export interface Census {
  imagesInCell: Uint32Array;
  images: number;
}

export const exactPlan: Plan = { name: "exact", depth: MAX_K };

export const scanPlan = (k: number): Plan => ({
  name: "scan",
  depth: Math.min(MAX_K, Math.max(1_000, 10 * k)),
});

export const fitsOneQuery = ({ m }: Codebook, slots: string[]): boolean =>
  m * slots.length <= MAX_PROBE_CLAUSES;

/** Below this selectivity, probing would read more postings than the filter leaves images. */
export const narrowestFilter = ({ share }: ProbeSettings): number => share ** (2 / 3);

/** Undefined where the measurements say nothing of the query. */
export async function probingPlan(
  probing: Probing,
  codebook: Codebook,
  census: Census,
  vector: Float32Array,
): Promise<Plan | undefined> {
  const { images, enough, maxReach } = probing;
  const left = Math.min(1, census.images / images);
  // Among fewer images the neighbours lie further out. The share that they need was measured to
  // grow with about the cube root of the thinning, so the square root is on the safe side.
  const candidates = (enough.candidates / Math.sqrt(left || 1)) * (census.images / images);
  // A larger index needs about as many more images as it has grown.
  const certainty = enough.certainty && enough.certainty * Math.max(1, census.images / images);
  const distances = await distancesToCells(codebook, vector);
  const narrow = left < narrowestFilter(probing);
  const wanted = narrow ? { candidates: 1 } : { candidates, certainty };
  const { tokens, held, reach, crowd } = chooseProbes(
    codebook,
    distances,
    census.imagesInCell,
    wanted,
  );
  if (!narrow && reach > maxReach) return undefined;
  // int8 scores cannot tell near-duplicates apart, so a crowded cell is rescored as deeply as a scan.
  const depth = Math.min(probing.oversample * AUDITED_K + crowd, scanPlan(AUDITED_K).depth);
  const dropped = ((tokens[0]?.length ?? 0) * (images * (1 - left))) / codebook.k;
  const work = (held + POSTING_COST * dropped) / census.images;
  // A scan reads in order, but less so under a filter. The usual query always probes: tuning has
  // timed that, or was told not to.
  const workOfScan = Math.max(1 - left * (1 - MAX_SHARE), 2 * probing.share);
  if (narrow || (certainty && work > workOfScan))
    return { name: "scan", depth: Math.min(depth + AUDITED_K, scanPlan(AUDITED_K).depth) };
  return { name: "probe", depth, probes: { codebook, tokens, t: probing.t } };
}

/** The images that have come, gone or changed their cell, as a share of those that were measured. */
export function changeSince({ imagesInCell: measured }: ProvenProbing, census: Census): number {
  let [moved, total] = [0, 0];
  for (const [cell, count] of measured.entries()) {
    moved += Math.abs(count - (census.imagesInCell[cell] as number));
    total += count;
  }
  return moved / total;
}
