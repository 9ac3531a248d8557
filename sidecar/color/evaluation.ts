import { mean } from "simple-statistics";
import type { Guess } from "./model.ts";

/** A guess about a product whose color is known. */
export interface Judged extends Guess {
  truth: string;
}

export interface Point {
  threshold: number;
  /** The share of the products that get a tag. */
  coverage: number;
  /** The share of those tags that are right. Null when there are none. */
  precision: number | null;
}

/** 0, 0.01 and so on to 0.99. */
const THRESHOLDS = Array.from({ length: 100 }, (_, at) => at / 100);

const tagged = (all: Judged[], threshold: number): Judged[] =>
  all.filter(({ confidence }) => confidence >= threshold);

export function pointAt(all: Judged[], threshold: number): Point {
  const tags = tagged(all, threshold);
  const right = tags.filter(({ name, truth }) => name === truth).length;
  const precision = tags.length > 0 ? right / tags.length : null;
  return { threshold, coverage: tags.length / all.length, precision };
}

export const curveOf = (all: Judged[]): Point[] =>
  THRESHOLDS.map((threshold) => pointAt(all, threshold));

/** The model's own calibrated confidence weighs as much as this many tags, which steadies a small sample. */
const PRIOR_TAGS = 100;

/** The lowest threshold that should give the precision, which tags the most products. */
export function thresholdFor(all: Judged[], wanted: number): number | undefined {
  return curveOf(all).find(({ threshold, precision }) => {
    const tags = tagged(all, threshold);
    if (precision === null) return false;
    const expected = mean(tags.map(({ confidence }) => confidence));
    return (precision * tags.length + expected * PRIOR_TAGS) / (tags.length + PRIOR_TAGS) >= wanted;
  })?.threshold;
}

export interface Confusion {
  /** The true colors, one a row. */
  rows: string[];
  /** The tags, one a column. Null is no tag. */
  columns: (string | null)[];
  counts: number[][];
}

export function confusionOf(all: Judged[], names: string[], threshold: number): Confusion {
  const rows = [...new Set([...names, ...all.map(({ truth }) => truth)])];
  const columns = [...names, null];
  const counts = rows.map(() => columns.map(() => 0));
  for (const { truth, name, confidence } of all) {
    const row = counts[rows.indexOf(truth)] as number[];
    const column = columns.indexOf(confidence >= threshold ? name : null);
    row[column] = (row[column] as number) + 1;
  }
  return { rows, columns, counts };
}
