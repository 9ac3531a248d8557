import pMap from "p-map";
import { quantile, sum, variance } from "simple-statistics";
import { figuresOf, shortfallIn } from "../audits/findings.ts";
import { intervalOf } from "../audits/precision.ts";
import type { Query } from "../audits/queries.ts";
import { latencyOf, type Outcome, precisionOver } from "../audits/trials.ts";
import { takeCensus } from "../search/census.ts";
import { lacksTokens } from "../search/knn.ts";
import { AUDITED_K, fitsOneQuery, MAX_SHARE, type ProbeSettings } from "../search/plans.ts";
import { distancesToCells } from "../tokens/distances.ts";
import { chooseProbes } from "../tokens/probes.ts";
import { sharesToTry } from "../tokens/shapes.ts";
import { climb, type Rung } from "./ladder.ts";
import { type Ground, planWith, prove, type Verdict } from "./proof.ts";
import type { Point } from "./report.ts";

/** Queries further from the index than this share of the sample are scanned. */
const REACH_QUANTILE = 0.95;
/** A shopper's photo is more like the furthest products that still probe than like the usual one. */
const HARD_QUANTILE = 0.88;
const MAX_HARD = 80;
/** Products with no token are always found, which would flatter a plan until they get theirs. */
const MAX_UNENCODED = 0.05;
/** A setting is given up after its first queries at this many times the allowed misses or time. */
const FIRST_QUERIES = 25;
const GIVE_UP_AT = { misses: 3, time: 2 };
const RACED = 50;
/** Each further look at the same unseen queries makes a lucky pass likelier. */
const MAX_CHECKS = 3;

export interface Wishes {
  /** Absent when a plan need not be quicker than a scan. */
  scanMs?: number;
  /** Shares up to this one have failed an audit. */
  floor: number;
  /** Check these, and explore nothing. */
  only?: ProbeSettings;
  onPoint(point: Omit<Point, "frontier">): void;
}

/** Shoppers' photos are harder than the index's own, so half of the allowed misses are kept back. */
const goalFor = (target: number): number => (1 + target) / 2;

/**
 * How far the usual product is from the mean of all. One position probes until it is certain, which
 * holds while a query is nearer than that to the cells. Further out, all cells are about as near.
 */
function spreadOf(products: Query[]): number {
  const dims = products[0]?.vector.length ?? 0;
  const varianceAt = (at: number): number =>
    variance(products.map(({ vector }) => vector[at] as number));
  return Math.sqrt(sum(Array.from({ length: dims }, (_, at) => varianceAt(at))));
}

/** They take turns, because the load on a live cluster shifts between one trial and the next. */
async function losesToScan(ground: Ground, settings: ProbeSettings): Promise<string | undefined> {
  const { trial, tuning, fallback } = ground;
  const planFor = planWith(ground, settings);
  const [probed, scanned]: [Outcome[], Outcome[]] = [[], []];
  for (const [at, query] of tuning.slice(0, RACED).entries()) {
    probed.push(...(await trial([query], planFor)));
    // Another query, whose vectors the probe has not just fetched.
    scanned.push(...(await trial(tuning.slice(-at - 1).slice(0, 1), () => fallback)));
  }
  const [ms, scanMs] = [latencyOf(probed).p50, latencyOf(scanned).p50];
  return ms < scanMs ? undefined : `a scan is faster: ${scanMs} ms against ${ms} ms`;
}

async function fastestProven(ground: Ground, wishes: Wishes): Promise<Verdict> {
  const { trial, tuning, hard, target, codebook } = ground;
  const { id, m, k } = codebook;

  async function measure(settings: ProbeSettings): Promise<Rung> {
    const planFor = planWith(ground, settings);
    const outcomes = await trial(tuning.slice(0, FIRST_QUERIES), planFor);
    const first = figuresOf(outcomes);
    const isPrecise = 1 - first.precision.mean <= GIVE_UP_AT.misses * (1 - target);
    if (isPrecise && first.latency_ms.p50 <= GIVE_UP_AT.time * (wishes.scanMs ?? Infinity))
      outcomes.push(...(await trial(tuning.slice(FIRST_QUERIES), planFor)));
    const figures = figuresOf(outcomes);
    wishes.onPoint({ name: "probe", plan: settings, m, k, ...figures });
    const passes =
      figures.precision.mean >= goalFor(target) &&
      !shortfallIn(outcomes, target) &&
      (hard.length === 0 || precisionOver(await trial(hard, planFor)).mean >= target);
    return { settings, passes, ms: figures.latency_ms.p50 };
  }

  // A narrower probe could not even fill the page.
  const floor = Math.max(wishes.floor, AUDITED_K / 2 / m / ground.census.images);
  const found = await climb(codebook, floor, measure);
  const reason = `no probe of up to half of the index holds a precision of ${target}`;
  let verdict: Verdict = { codebook: id, reason };
  if (!found) return verdict;
  const wider = sharesToTry(codebook, MAX_SHARE).filter((share) => share > found.share);
  for (const settings of [found, ...wider.map((share) => ({ ...found, share }))].slice(
    0,
    MAX_CHECKS,
  )) {
    const lost = wishes.scanMs === undefined ? undefined : await losesToScan(ground, settings);
    if (lost) return { codebook: id, reason: lost };
    verdict = await prove(ground, settings);
    if (verdict.proven) break;
  }
  return verdict;
}

export async function tuneCodebook(
  given: Omit<Ground, "census" | "maxReach" | "hard" | "distances"> & { pool: Query[] },
  wishes: Wishes,
): Promise<Verdict> {
  const { snapshot, codebook, checking, target } = given;
  const { index, scope, products } = snapshot;
  const refuse = (reason: string): Verdict => ({ codebook: codebook.id, reason });
  const unseen = checking.products.length;
  if (unseen === 0 || intervalOf(Array(unseen).fill(1)).lower < target)
    return refuse(`${unseen} unseen queries are too few to prove a precision of ${target}`);
  if (!fitsOneQuery(codebook, index.slots))
    return refuse(
      `${codebook.m} positions in ${index.slots.length} slots are too many for one query`,
    );
  const unencoded = await snapshot.count(lacksTokens(index.layout.space, index.slots, codebook));
  if (unencoded > MAX_UNENCODED * products)
    return refuse(`${unencoded} products lack its tokens: run the write_codebook job`);

  const { value: census } = await snapshot.paced(() => takeCensus(scope, index, codebook));
  const distancesOf = ({ vector }: Query) => distancesToCells(codebook, vector);
  const nearby = { candidates: AUDITED_K };
  const reachOf = async (query: Query): Promise<number> =>
    chooseProbes(codebook, await distancesOf(query), census.imagesInCell, nearby).reach;
  const reaches = await pMap(given.pool, reachOf, { concurrency: 1 });
  const [hardFrom = 0, furthest = 0] = quantile(reaches, [HARD_QUANTILE, REACH_QUANTILE]);
  const maxReach = Math.max(furthest, codebook.m > 1 ? 0 : spreadOf(given.pool));
  const isHard = (reach = 0): boolean => hardFrom <= reach && reach <= maxReach;
  const hard = given.pool.filter((_, at) => isHard(reaches[at])).slice(0, MAX_HARD);
  const distances = await pMap(given.tuning, distancesOf, { concurrency: 1 });
  const ground = { ...given, census, maxReach, hard, distances };
  return wishes.only ? prove(ground, wishes.only) : fastestProven(ground, wishes);
}
