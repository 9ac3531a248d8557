import { quantile } from "simple-statistics";
import { z } from "zod";
import { statusOf } from "../cluster/client.ts";
import { dialectsOf } from "../profiles/dialect.ts";
import { findNeighbours, type Neighbour } from "../search/neighbours.ts";
import { AUDITED_K, exactPlan, type Plan } from "../search/plans.ts";
import { type Interval, intervalOf, precisionOf } from "./precision.ts";
import type { Query } from "./queries.ts";
import type { Snapshot } from "./snapshot.ts";

export interface Outcome {
  query: Query;
  plan: Plan["name"];
  ms: number;
  found: Neighbour[];
  truth: Neighbour[];
}

export type PlanFor = (query: Query) => Plan | Promise<Plan>;

/** Searches through the code that serves callers, one query at a time. */
export type Trial = (queries: Query[], planFor: PlanFor) => Promise<Outcome[]>;

export function createTrial({ index, scope, paced }: Snapshot, onQuery: () => void): Trial {
  const truths = new WeakMap<Query, Neighbour[]>();

  function search({ vector, filter, leftOut }: Query, plan: Plan): Promise<Neighbour[]> {
    const required = filter?.required ?? [];
    const excluded = [...(filter?.excluded ?? []), { ids: { values: leftOut } }];
    const where = { space: index.layout.space, slots: index.slots, dialects: dialectsOf([index]) };
    return findNeighbours(scope, { ...where, vector, k: AUDITED_K, required, excluded, plan });
  }

  async function outcomeOf(query: Query, planFor: PlanFor): Promise<Outcome> {
    // Before the exact search, which would warm the caches for it.
    const { value, ms } = await paced(async () => {
      const plan = await planFor(query);
      return { plan: plan.name, found: await search(query, plan) };
    });
    const truth = truths.get(query) ?? (await paced(() => search(query, exactPlan))).value;
    truths.set(query, truth);
    return { query, ms, truth, ...value };
  }

  return async (queries, planFor) => {
    const outcomes: Outcome[] = [];
    for (const query of queries) {
      const outcome = await outcomeOf(query, planFor).catch((error) => {
        // One caller's filter, which the cluster refuses, must not stop every audit.
        if (query.source === "index" || !query.filter || statusOf(error.cause) !== 400) throw error;
      });
      if (outcome) outcomes.push(outcome);
      onQuery();
    }
    return outcomes;
  };
}

export function precisionAt({ found, truth }: Outcome, k = AUDITED_K): number {
  const scores = (list: Neighbour[]): number[] => list.slice(0, k).map(({ _score }) => _score);
  return precisionOf(scores(found), scores(truth));
}

export const precisionOver = (outcomes: Outcome[], k = AUDITED_K): Interval =>
  intervalOf(outcomes.map((outcome) => precisionAt(outcome, k)));

export const latency = z.object({ p50: z.number(), p95: z.number(), p99: z.number() });

export function latencyOf(outcomes: Outcome[]): z.infer<typeof latency> {
  const times = outcomes.map(({ ms }) => ms);
  const at = (share: number): number => Number(quantile(times, share).toFixed(2));
  return { p50: at(0.5), p95: at(0.95), p99: at(0.99) };
}

/** The mean of fewer queries is too noisy to judge a plan by. */
const ENOUGH_FOR_A_MEAN = 100;

export function fallsShort(outcomes: Outcome[], target: number): boolean {
  if (outcomes.length === 0) return false;
  const { mean, upper } = precisionOver(outcomes);
  return (outcomes.length >= ENOUGH_FOR_A_MEAN ? mean : upper) < target;
}
