/** Checks a plan on queries that it was not chosen on. */
import { figuresOf, shortfallIn } from "../audits/findings.ts";
import { type ProductQuery, type Query, underFilters } from "../audits/queries.ts";
import type { Snapshot } from "../audits/snapshot.ts";
import { type Outcome, type PlanFor, precisionOver, type Trial } from "../audits/trials.ts";
import { isQuicklyCounted, takeCensus } from "../search/census.ts";
import { type Filter, filterQuery } from "../search/knn.ts";
import {
  type Census,
  narrowestFilter,
  type Plan,
  type ProbeSettings,
  type Probing,
  type ProvenProbing,
  probingPlan,
} from "../search/plans.ts";
import type { Codebook } from "../tokens/codebook.ts";
import { enoughFor } from "../tokens/probes.ts";
import type { TuningReport } from "./report.ts";

const WIDEST_FILTER = 0.8;
/** A filter comes out a little narrower than asked, and would then be scanned. */
const NARROWEST_MARGIN = 1.2;

/** One codebook on one index, and the queries to try it on. */
export interface Ground {
  snapshot: Snapshot;
  trial: Trial;
  target: number;
  codebook: Codebook;
  census: Census;
  maxReach: number;
  /** From each tuning query to the cells. */
  distances: Float32Array[];
  /** For queries that do not probe. */
  fallback: Plan;
  tuning: Query[];
  /** Products that are about as far from the others as a query that probes can be. */
  hard: Query[];
  checking: { products: ProductQuery[]; real: Query[] };
}

export type Verdict = TuningReport["codebooks"][number] & { proven?: ProvenProbing };

function probingOf(ground: Ground, settings: ProbeSettings): Probing {
  const { codebook, distances, census, maxReach } = ground;
  const { images, imagesInCell } = census;
  const enough = enoughFor(codebook, distances, imagesInCell, settings.share * images);
  return { ...settings, images, enough, maxReach };
}

/** Plans as the planner would, were these settings in force. */
export function planWith(ground: Ground, settings: ProbeSettings): PlanFor {
  const { snapshot, codebook, census, fallback } = ground;
  const probing = probingOf(ground, settings);
  const censuses = new Map<Filter, Census>();
  return async ({ vector, filter }) => {
    if (filter && !censuses.has(filter)) {
      const { scope, index } = snapshot;
      censuses.set(filter, await takeCensus(scope, index, codebook, filterQuery(filter)));
    }
    const own = (filter && censuses.get(filter)) ?? census;
    return (await probingPlan(probing, codebook, own, vector)) ?? fallback;
  };
}

function problemWith(outcomes: Outcome[], target: number): string | undefined {
  const { mean, lower } = precisionOver(outcomes);
  if (lower >= target) return shortfallIn(outcomes, target);
  return `${outcomes.length} unseen queries give a precision of ${mean.toFixed(4)}, whose lower bound ${lower.toFixed(4)} is under the target of ${target}`;
}

/** Only the queries that probe count, since those that scan would flatter the plan. */
async function tryUnderFilters(ground: Ground, settings: ProbeSettings): Promise<Outcome[]> {
  const { snapshot, trial, checking, codebook, census } = ground;
  const narrowest = NARROWEST_MARGIN * narrowestFilter(settings);
  if (narrowest > WIDEST_FILTER || !isQuicklyCounted(codebook, census.images)) return [];
  const selectivities = [WIDEST_FILTER, Math.sqrt(WIDEST_FILTER * narrowest), narrowest];
  const madeUp = await underFilters(snapshot, checking.products, selectivities);
  const real = checking.real.filter(({ filter }) => filter);
  const outcomes = await trial([...madeUp, ...real], planWith(ground, settings));
  return outcomes.filter(({ plan }) => plan === "probe");
}

export async function prove(ground: Ground, plan: ProbeSettings): Promise<Verdict> {
  const { trial, checking, target, census } = ground;
  const queries = [...checking.products, ...checking.real.filter(({ filter }) => !filter)];
  const outcomes = await trial(queries, planWith(ground, plan));
  const verdict = { codebook: plan.codebook, checked: figuresOf(outcomes) };
  const reason = problemWith(outcomes, target);
  if (reason) return { ...verdict, reason };

  const filtered = await tryUnderFilters(ground, plan);
  const figures = filtered.length > 0 ? figuresOf(filtered) : undefined;
  const holdsUnderFilters = figures && !problemWith(filtered, target);
  const proven = {
    ...probingOf(ground, plan),
    precision: verdict.checked.precision.lower,
    filteredPrecision: holdsUnderFilters ? figures.precision.lower : undefined,
    imagesInCell: [...census.imagesInCell],
  };
  return { ...verdict, plan, checked_under_filters: figures, proven };
}
