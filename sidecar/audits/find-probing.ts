import { quantile } from "simple-statistics";
import { AUDITED_K, type Census, type Probing, probingPlan } from "../search/plans.ts";
import type { Codebook } from "../tokens/codebook.ts";
import { chooseProbes } from "../tokens/probes.ts";
import type { Query, Trial, Trials } from "./trials.ts";

/** The shares of the index that are tried. Past the last, a scan is about as fast. */
export const SHARES = [0.01, 0.02, 0.035, 0.06, 0.09, 0.13, 0.18, 0.25, 0.35, 0.5];
const DEPTH = 2 * AUDITED_K;
/** Queries further from the index than this share of the sample are scanned. */
const REACH_QUANTILE = 0.95;
/** Fewer queries than this say too little about the rare ones that go wrong. */
const MIN_QUERIES = 50;

interface Search {
  trials: Trials;
  codebook: Codebook;
  census: Census;
  target: number;
  /** The plan is chosen on one set and judged on the other. */
  tuning: Query[];
  checking: Query[];
}

/** The narrowest probing that holds the target, or why there is none. */
export async function findProbing(
  search: Search,
): Promise<{ probing: Probing; trial: Trial } | { reason: string }> {
  const { trials, codebook, census, target, tuning, checking } = search;
  const budgets = SHARES.map((share) => Math.round(share * census.images)).filter(
    (candidates) => candidates >= DEPTH,
  );
  if (budgets.length === 0 || tuning.length < MIN_QUERIES) {
    return { reason: `${census.images} images with tokens are too few for probing to pay` };
  }
  const reaches = tuning.map(
    ({ vector }) => chooseProbes(codebook, vector, census.imagesInCell, DEPTH).reach,
  );
  const maxReach = quantile(reaches, REACH_QUANTILE);
  // Shoppers' photos are harder than the index's own, so half of the allowed misses are kept back.
  const tuningTarget = (1 + target) / 2;

  for (const candidates of budgets) {
    const { images } = census;
    const probing = { codebook: codebook.id, depth: DEPTH, t: 1, candidates, images, maxReach };
    const tryOn = (queries: Query[]): Promise<Trial> =>
      trials.run(queries, (vector) => probingPlan(probing, codebook, census, vector));
    if ((await tryOn(tuning)).precision.lowerBound < tuningTarget) continue;
    const trial = await tryOn(checking);
    const precision = trial.precision.lowerBound;
    const imagesInCell = [...census.imagesInCell];
    if (precision >= target) return { probing: { ...probing, precision, imagesInCell }, trial };
  }
  return { reason: `probing up to half of the index does not hold a precision of ${target}` };
}
