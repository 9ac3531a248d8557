import { median } from "simple-statistics";
import type { CoveredIndex } from "../profiles/coverage.ts";
import { slotField } from "../profiles/stored-shape.ts";
import type { Post } from "../proxy/caller.ts";
import { findNeighbours, findVectors } from "../search/neighbours.ts";
import { AUDITED_K, exactPlan, type Plan } from "../search/plans.ts";
import { type Precision, precisionOf, summarise } from "./precision.ts";

export interface Query {
  id: string;
  vector: Float32Array;
  /** The scores of its true neighbours. */
  truth: number[];
}

export interface Trial {
  precision: Precision;
  medianMs: number;
}

export interface Trials {
  /** Random products, each to be searched for with itself left out. */
  sample(size: number, seed: number): Promise<Query[]>;
  run(queries: Query[], planFor: (vector: Float32Array) => Plan): Promise<Trial>;
}

/** Searches one index through the code that serves callers, one query at a time. */
export function createTrials(post: Post, index: CoveredIndex, onSearch: () => void): Trials {
  const scope = { post, index: index.name };
  const where = { space: index.layout.space, slots: index.slots };

  async function scoresFor(id: string, vector: Float32Array, plan: Plan): Promise<number[]> {
    const excluded = [{ ids: { values: [id] } }];
    const search = { ...where, vector, k: AUDITED_K, required: [], excluded, plan };
    const neighbours = await findNeighbours(scope, search);
    onSearch();
    return neighbours.map(({ _score }) => _score);
  }

  async function sample(size: number, seed: number): Promise<Query[]> {
    if (where.slots.length === 0) return [];
    const should = where.slots.map((slot) => ({
      exists: { field: slotField(where.space, slot, "vector") },
    }));
    const random = { random_score: { seed, field: "_seq_no" }, boost_mode: "replace" };
    const query = { function_score: { query: { bool: { should } }, ...random } };
    const queries: Query[] = [];
    for (const { id, vector: values = [] } of await findVectors(scope, where, { query, size })) {
      const vector = new Float32Array(values);
      queries.push({ id, vector, truth: await scoresFor(id, vector, exactPlan) });
    }
    return queries;
  }

  const run: Trials["run"] = async (queries, planFor) => {
    const precisions: number[] = [];
    const times: number[] = [];
    for (const { id, vector, truth } of queries) {
      const started = performance.now();
      precisions.push(precisionOf(await scoresFor(id, vector, planFor(vector)), truth));
      times.push(performance.now() - started);
    }
    return { precision: summarise(precisions), medianMs: median(times) };
  };

  return { sample, run };
}
