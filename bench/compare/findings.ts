import { rounded } from "../precision/shop.ts";
import { GRAPHS, TARGET } from "./peers.ts";
import type { Timing } from "./timing.ts";

/** One line of the final table. */
export interface Finding {
  measure: string;
  target: string;
  measured: string;
  verdict: "met" | "MISSED";
}

export interface Findings {
  all: Finding[];
  atLeast(measure: string, value: number, least: number, unit: string): void;
  under(measure: string, value: number, most: number, unit: string): void;
}

export function createFindings(): Findings {
  const all: Finding[] = [];
  const add = (measure: string, target: string, measured: string, met: boolean): void =>
    void all.push({ measure, target, measured, verdict: met ? "met" : "MISSED" });
  return {
    all,
    atLeast: (measure, value, least, unit) =>
      add(measure, `${least}${unit} or more`, `${rounded(value, 3)}${unit}`, value >= least),
    under: (measure, value, most, unit) =>
      add(measure, `under ${most}${unit}`, `${rounded(value, 3)}${unit}`, value < most),
  };
}

export function printTimings(title: string, timings: (Timing & { perSecond?: number })[]): void {
  console.log(title);
  console.table(
    timings.map(({ name, precision, p50, p99, probed, perSecond }) => ({
      name,
      ...(precision !== undefined && { precision: rounded(precision) }),
      "p50 ms": rounded(p50, 2),
      "p99 ms": rounded(p99, 2),
      ...(perSecond !== undefined && { "a second": Math.round(perSecond) }),
      ...(probed !== undefined && { probed: rounded(probed, 2) }),
    })),
  );
}

export const isGraph = ({ name }: { name: string }): boolean =>
  GRAPHS.some((type) => name.startsWith(type));

/** The graphs that reach the precision. Where neither does, both count, to their advantage. */
export function rivalsAmong<Row extends Timing>(timings: Row[]): Row[] {
  const graphs = timings.filter(isGraph);
  const precise = graphs.filter(({ precision = 0 }) => precision >= TARGET);
  return precise.length > 0 ? precise : graphs;
}
