/** Vectors at a byte a dimension, so that a whole catalogue fits in memory. A cosine moves by under 0.001. */

const STEPS = 127;

/** Each row is its float32 step, then its bytes, padded to keep the next step aligned. */
export const rowBytes = (dims: number): number => 4 + 4 * Math.ceil(dims / 4);

/** Typed by its steps. The bytes lie between them. */
export function pack(vectors: ArrayLike<number>[], dims: number): Float32Array {
  const stride = rowBytes(dims);
  const bytes = new Int8Array(vectors.length * stride);
  const steps = new Float32Array(bytes.buffer);
  for (const [row, vector] of vectors.entries()) {
    let largest = 0;
    for (let at = 0; at < dims; at++) largest = Math.max(largest, Math.abs(vector[at] as number));
    steps[(row * stride) / 4] = largest / STEPS;
    for (let at = 0; at < dims; at++) {
      bytes[row * stride + 4 + at] = Math.round(((vector[at] as number) * STEPS) / largest);
    }
  }
  return steps;
}

export class PackedVectors {
  readonly count: number;
  readonly dims: number;
  readonly #stride: number;
  readonly #bytes: Int8Array;
  readonly #steps: Float32Array;

  constructor({ buffer, byteOffset, byteLength: length }: Float32Array, dims: number) {
    this.dims = dims;
    this.#stride = rowBytes(dims);
    this.count = length / this.#stride;
    this.#bytes = new Int8Array(buffer, byteOffset, length);
    this.#steps = new Float32Array(buffer, byteOffset, length / 4);
  }

  row(row: number): Float32Array {
    const start = row * this.#stride;
    const step = this.#steps[start / 4] as number;
    return new Float32Array(this.#bytes.subarray(start + 4, start + 4 + this.dims)).map(
      (value) => value * step,
    );
  }

  dot(row: number, direction: Float32Array): number {
    const bytes = this.#bytes;
    const start = row * this.#stride + 4;
    let sum = 0;
    for (let at = 0; at < direction.length; at++)
      sum += (bytes[start + at] as number) * (direction[at] as number);
    return sum * (this.#steps[start / 4 - 1] as number);
  }

  /** Stops at the limit, which most pairs pass within a tenth of their dimensions. */
  areWithin(first: number, second: number, squaredDistance: number): boolean {
    const bytes = this.#bytes;
    const a = first * this.#stride + 4;
    const b = second * this.#stride + 4;
    const stepA = this.#steps[a / 4 - 1] as number;
    const stepB = this.#steps[b / 4 - 1] as number;
    let sum = 0;
    for (let at = 0; at < this.dims && sum <= squaredDistance; at++) {
      const gap = (bytes[a + at] as number) * stepA - (bytes[b + at] as number) * stepB;
      sum += gap * gap;
    }
    return sum <= squaredDistance;
  }
}
