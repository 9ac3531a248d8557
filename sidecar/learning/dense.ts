/** Applies what has been learnt, in plain TypeScript: the proxy never loads TensorFlow.js. */

/** In row-major order. */
export interface Weights {
  shape: number[];
  data: Float32Array;
}

export interface Dense {
  /** [inputs, outputs] */
  matrix: Weights;
  bias: Weights;
}

export function dot(left: ArrayLike<number>, right: ArrayLike<number>): number {
  let total = 0;
  for (let at = 0; at < left.length; at++) total += (left[at] as number) * (right[at] as number);
  return total;
}

/** Adds `weight` times the part of `values` that starts at `from`. */
export function addTo(sum: Float32Array, values: ArrayLike<number>, weight = 1, from = 0): void {
  for (let at = 0; at < sum.length; at++) {
    sum[at] = (sum[at] as number) + weight * (values[from + at] as number);
  }
}

export function meanOf(rows: ArrayLike<number>[]): Float32Array {
  const mean = new Float32Array(rows[0]?.length ?? 0);
  for (const row of rows) addTo(mean, row, 1 / rows.length);
  return mean;
}

/** Zeros stay zeros. */
export function toUnit(values: Float32Array): Float32Array {
  const length = Math.sqrt(dot(values, values)) || 1;
  return values.map((value) => value / length);
}

export function joined(rows: ArrayLike<number>[]): Float32Array {
  const values = new Float32Array(rows.reduce((count, row) => count + row.length, 0));
  let filled = 0;
  for (const row of rows) {
    values.set(row, filled);
    filled += row.length;
  }
  return values;
}

/** Skips zeros, which most of a histogram is. Four rows a pass are nearly twice as fast as one. */
export function through({ matrix, bias }: Dense, inputs: ArrayLike<number>): Float32Array {
  const outputs = bias.data.slice();
  const { data } = matrix;
  const width = outputs.length;
  const rows: number[] = [];
  for (let at = 0; at < inputs.length; at++) if (inputs[at]) rows.push(at);
  const weightOf = (at: number): number =>
    at < rows.length ? (inputs[rows[at] as number] as number) : 0;
  const startOf = (at: number): number => (rows[at] ?? 0) * width;
  for (let at = 0; at < rows.length; at += 4) {
    const [a, b, c, d] = [weightOf(at), weightOf(at + 1), weightOf(at + 2), weightOf(at + 3)];
    const [rowA, rowB, rowC, rowD] = [
      startOf(at),
      startOf(at + 1),
      startOf(at + 2),
      startOf(at + 3),
    ];
    for (let column = 0; column < width; column++) {
      outputs[column] =
        (outputs[column] as number) +
        (a * (data[rowA + column] as number) + b * (data[rowB + column] as number)) +
        (c * (data[rowC + column] as number) + d * (data[rowD + column] as number));
    }
  }
  return outputs;
}

export function softmax(scores: Float32Array, scale = 1): number[] {
  const highest = Math.max(...scores);
  const odds = Array.from(scores, (score) => Math.exp((score - highest) * scale));
  const total = odds.reduce((sum, value) => sum + value);
  return odds.map((value) => value / total);
}

export const placeOfLargest = (values: ArrayLike<number>): number =>
  Array.from(values).reduce((best, value, at) => (value > (values[best] as number) ? at : best), 0);
