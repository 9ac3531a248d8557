import { mean, sampleStandardDeviation } from "simple-statistics";

/** One-sided, 95%. */
const Z = 1.645;
/** Rescored scores are float32. */
const TIE = 1e-6;

export interface Precision {
  mean: number;
  lowerBound: number;
}

/** The share of the true neighbours found. Judged by score, so that a tie counts as right. */
export function precisionOf(foundScores: number[], trueScores: number[]): number {
  const worst = trueScores.at(-1);
  if (worst === undefined) return 1;
  const right = foundScores.filter((score) => score >= worst - TIE).length;
  return Math.min(right, trueScores.length) / trueScores.length;
}

export function summarise(byQuery: number[]): Precision {
  const average = mean(byQuery);
  const spread = byQuery.length > 1 ? sampleStandardDeviation(byQuery) : 0;
  return { mean: average, lowerBound: average - (Z * spread) / Math.sqrt(byQuery.length) };
}
