import { figuresOf } from "../audits/findings.ts";
import type { Parts } from "../audits/parts.ts";
import { productQueries, realQueries } from "../audits/queries.ts";
import type { Snapshot } from "../audits/snapshot.ts";
import { createTrial } from "../audits/trials.ts";
import type { JobContext } from "../jobs/job-type.ts";
import { AUDITED_K, exactPlan, type ProbeSettings, scanPlan } from "../search/plans.ts";
import type { Codebook } from "../tokens/codebook.ts";
import type { Verdict } from "./proof.ts";
import { type Point, withFrontier } from "./report.ts";
import { tuneCodebook } from "./tune-codebook.ts";

/** Each set has `misses` divided by the share of misses that the target allows. A proof needs over 3.7. */
const TUNING = { misses: 2, least: 50, most: 400 };
const CHECKING = { misses: 8, least: 100, most: 8_000 };
/** The hard queries are picked from this many times the tuning set. */
const POOL = 4;
/** Settings that are usually measured in full, for the progress bar. */
const USUAL_RUNGS = 8;

export interface TuningOptions {
  seed: number;
  /** By default, every one whose tokens are written. */
  codebooks?: Codebook[];
  always_probe?: boolean;
  plan?: ProbeSettings;
}

export interface Tuned {
  verdicts: Verdict[];
  points: Point[];
  /** Even a scan misses the target. */
  exact: boolean;
}

export async function tuneIndex(
  { recentSearches, proven }: Parts,
  snapshot: Snapshot,
  { seed, plan: only, always_probe: alwaysProbe, ...options }: TuningOptions,
  { progress }: JobContext,
): Promise<Tuned> {
  const { layout } = snapshot.index;
  const target = layout.profile.precision_target;
  const codebooks = options.codebooks ?? layout.space.written;
  const [seen = 0, unseen = 0] = [TUNING, CHECKING].map(({ misses, least, most }) =>
    Math.min(most, Math.max(least, Math.round(misses / (1 - target)))),
  );
  const products = await productQueries(snapshot, POOL * seen + unseen, `tune ${seed}`);
  // On a small index the proof takes its queries first.
  const pool = products.slice(0, Math.max(seen, products.length - unseen));
  const real = await realQueries(snapshot, recentSearches.of(snapshot.index));
  const chosenOn = real.filter(({ filter }, at) => !filter && at % 2 === 0);
  const tuning = [...products.slice(0, seen), ...chosenOn];
  const checking = {
    products: products.slice(pool.length),
    real: real.filter((query) => !chosenOn.includes(query)),
  };

  let done = 0;
  const expected =
    2 * tuning.length + codebooks.length * (USUAL_RUNGS * tuning.length + 2 * unseen);
  const trial = createTrial(snapshot, () => progress(Math.min(++done, expected - 1), expected));
  // The first pass finds the true neighbours and warms the cluster, so its times are not used.
  await trial(tuning, () => scanPlan(AUDITED_K));
  const scan = figuresOf(await trial(tuning, () => scanPlan(AUDITED_K)));
  const exact = scan.precision.mean < target;
  const fallback = exact ? exactPlan : scanPlan(AUDITED_K);

  const points: Omit<Point, "frontier">[] = [{ name: "scan", ...scan }];
  const { failed } = proven.of(snapshot.index);
  const verdicts: Verdict[] = [];
  for (const codebook of codebooks) {
    const ground = { snapshot, trial, target, codebook, fallback, tuning, pool, checking };
    const verdict = await tuneCodebook(ground, {
      scanMs: alwaysProbe || exact ? undefined : scan.latency_ms.p50,
      floor: failed?.codebook === codebook.id ? failed.share : 0,
      only,
      onPoint: (point) => points.push(point),
    });
    verdicts.push(verdict);
  }
  const marked = withFrontier(
    points,
    ({ latency_ms }) => latency_ms.p50,
    ({ precision }) => precision.mean,
  );
  return { verdicts, points: marked, exact };
}
