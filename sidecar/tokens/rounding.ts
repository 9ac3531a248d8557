/**
 * Element-wise rounding, the baseline of Mu and others (SIGIR eCom 2018): the `m` entries of largest
 * magnitude, each as its column and its value to `decimals` places. It is measured, never served.
 */
import { nearestFirst } from "./probes.ts";

export function roundingTokens(vector: Float32Array, m: number, decimals: number): number[] {
  const steps = 10 ** decimals;
  const largest = nearestFirst(vector.map(Math.abs)).subarray(-m);
  return Array.from(largest, (column) => {
    const value = Math.round((vector[column] as number) * steps);
    return column * (2 * steps + 1) + steps + value;
  });
}
