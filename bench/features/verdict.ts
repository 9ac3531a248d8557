import type { Feature, Need } from "./feature.ts";

export const SCALE = 10;
/** With room for the noise of one run. */
const MOST_GROWTH: Record<Need, number> = { flat: 2, linear: 1.5 * SCALE };
/** The garbage that a heap gathers under a lasting load comes close to this. */
const HEAP_SLACK_MB = 200;

export interface Measured {
  input: string;
  ms: number;
  peakMb: number;
  /** Over the level at its start, which holds what earlier features left. */
  riseMb: number;
}

export function rowOf(feature: Feature, usual: Measured, large: Measured) {
  const growth = large.ms / usual.ms;
  const allowedMb = HEAP_SLACK_MB + usual.riseMb * (feature.memory === "linear" ? SCALE : 1);
  const faults = [
    growth > MOST_GROWTH[feature.time] && "time",
    large.riseMb > allowedMb && "memory",
  ];
  return {
    "usual input": usual.input,
    ms: Number(usual.ms.toPrecision(3)),
    "at 10 times": Number(large.ms.toPrecision(3)),
    growth: Number(growth.toFixed(1)),
    "peak MB": Math.round(usual.peakMb),
    "peak at 10 times": Math.round(large.peakMb),
    "grows too fast": faults.filter(Boolean).join(" and "),
  };
}
