/** Numbers known before the network runs, in row-major order. */
export interface Weights {
  shape: number[];
  data: Float32Array;
}

/**
 * All that a back end has to provide. `T` is its handle on a value: a name in a graph, or a live
 * tensor. Values are [batch, tokens, width] unless a comment says otherwise.
 */
export interface Operations<T> {
  constant(weights: Weights): T;
  /** Cuts [batch, size, size, 3] bytes into tokens of patch * patch * 3 floats, row by row. */
  patches(pixels: T, size: number, patch: number): T;
  prependZeroToken(tokens: T): T;
  /** Gives [batch, 1, width]. */
  firstToken(tokens: T): T;
  /** Broadcasts. */
  add(left: T, right: T): T;
  /** `matrix` is [inputs, outputs]. */
  matMul(tokens: T, matrix: Weights): T;
  layerNorm(tokens: T, scale: Weights, shift: Weights, epsilon: number): T;
  /** Scaled dot-product attention. There may be fewer queries than keys. */
  attention(query: T, key: T, value: T, heads: number): T;
  /** The exact form, not the tanh approximation. */
  gelu(tokens: T): T;
}

export interface Network {
  inputSize: number;
  dims: number;
  /** From [batch, inputSize, inputSize, 3] bytes to [batch, 1, dims], not yet of unit length. */
  apply<T>(ops: Operations<T>, pixels: T): T;
}
