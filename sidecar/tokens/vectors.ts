import { LookalikeError } from "../errors.ts";

/** Far finer than any ranking can tell, and half the text of a float's full spelling. */
const STEPS = 1e6;

/** NaN unless all are finite numbers. Several times as fast as `Math.hypot`. */
function lengthOf(values: unknown[]): number {
  let largest = 0;
  for (const value of values)
    largest = Math.max(largest, typeof value === "number" ? Math.abs(value) : Number.NaN);
  // Scaled, so that no square overflows or vanishes.
  let squares = 0;
  for (let at = 0; at < values.length; at++) squares += ((values[at] as number) / largest) ** 2;
  return largest === 0 ? 0 : largest * Math.sqrt(squares);
}

/** Checks a vector that came from outside, and scales it to unit length. */
export function unitVector(values: unknown, dims: number, label: string): Float32Array {
  const refuse = (problem: string): LookalikeError =>
    new LookalikeError("invalid_vector", `${label} ${problem}`);
  const length = Array.isArray(values) ? lengthOf(values) : Number.NaN;
  if (!Array.isArray(values) || Number.isNaN(length)) {
    throw refuse(`must be an array of ${dims} finite numbers`);
  }
  if (values.length !== dims) {
    throw refuse(`has ${values.length} dimensions, but the profile's vectors have ${dims}`);
  }
  if (length === 0) throw refuse("is all zeros, so it has no direction");
  const vector = new Float32Array(dims);
  for (let at = 0; at < dims; at++) vector[at] = values[at] / length;
  return vector;
}

/** A unit vector as it is stored and sent. */
export function roundedVector(vector: ArrayLike<number>): number[] {
  const rounded = new Array<number>(vector.length);
  for (let at = 0; at < vector.length; at++) {
    // Adding zero turns -0 into 0, which is what JSON makes of it.
    rounded[at] = Math.round((vector[at] as number) * STEPS) / STEPS + 0;
  }
  return rounded;
}

/** Views, not copies. */
export const rowsOf = (values: Float32Array, dims: number): Float32Array[] =>
  Array.from({ length: values.length / dims }, (_, row) =>
    values.subarray(row * dims, (row + 1) * dims),
  );
