import { sum } from "simple-statistics";
import { z } from "zod";

/** Two-sided, 95%. */
const Z = 1.96;
/** Rescored scores are float32. */
const TIE = 1e-6;

export const interval = z
  .object({ mean: z.number(), lower: z.number(), upper: z.number() })
  .describe("With its 95% confidence interval.");
export type Interval = z.infer<typeof interval>;

/** The share of the true neighbours found. Judged by score, so that a tie counts as right. */
export function precisionOf(foundScores: number[], trueScores: number[]): number {
  const worst = trueScores.at(-1);
  if (worst === undefined) return 1;
  const right = foundScores.filter((score) => score >= worst - TIE).length;
  return Math.min(right, trueScores.length) / trueScores.length;
}

/**
 * A quantile of the mean of values from 0 to 1 under the Bayesian bootstrap, from the gamma
 * distribution with its mean and variance, by Wilson and Hilferty's cube.
 */
function quantileOfMean(values: number[], z: number): number {
  const mean = sum(values) / values.length;
  if (mean === 0) return 0;
  const squares = sum(values.map((value) => (value - mean) ** 2));
  const spread = squares / (values.length * (values.length + 1)) / (9 * mean ** 2);
  return Math.min(1, mean * Math.max(0, 1 - spread + z * Math.sqrt(spread)) ** 3);
}

/**
 * Most queries score 1 and a rare one scores badly, so the sample's own spread says too little: 200
 * perfect queries would prove perfection. Each bound therefore adds one query at its own extreme.
 * With n perfect queries the lower bound is 1 - 3.7 / n, as the exact binomial one is.
 */
export function intervalOf(byQuery: number[]): Interval {
  const misses = byQuery.map((precision) => 1 - precision);
  const mean = sum(byQuery) / byQuery.length;
  // The cube follows the skew of a small mean, so each side is worked out from its nearer end.
  const bound = (extreme: number, z: number): number =>
    mean > 0.5
      ? 1 - quantileOfMean([...misses, 1 - extreme], -z)
      : quantileOfMean([...byQuery, extreme], z);
  return { mean, lower: Math.min(mean, bound(0, -Z)), upper: Math.max(mean, bound(1, Z)) };
}
