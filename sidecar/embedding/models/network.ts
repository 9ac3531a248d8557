import type { Dense, Weights } from "../../learning/dense.ts";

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
  /** For a back end that can do better than `matMul` and then `add`. */
  dense?(tokens: T, layer: Dense): T;
  layerNorm(tokens: T, scale: Weights, shift: Weights, epsilon: number): T;
  /** Scaled dot-product attention. There may be fewer queries than keys. */
  attention(query: T, key: T, value: T, heads: number): T;
  /** The exact form, not the tanh approximation. */
  gelu(tokens: T): T;
}

export interface Outputs<T> {
  /** [batch, 1, dims], not yet of unit length. */
  vector: T;
  /** What the network knows of each patch, row by row after one token that is no patch. */
  patches?: T;
}

export interface Network {
  inputSize: number;
  dims: number;
  /** Takes [batch, inputSize, inputSize, 3] bytes. */
  apply<T>(ops: Operations<T>, pixels: T): Outputs<T>;
}

export const applyDense = <T>(ops: Operations<T>, input: T, layer: Dense): T =>
  ops.dense?.(input, layer) ?? ops.add(ops.matMul(input, layer.matrix), ops.constant(layer.bias));

/** Layers that turn each patch's features into a few numbers, with a GELU between them. */
export type PatchHead = Dense[];

/** Without a head the patches are dropped: they are far too large to hand back for every image. */
export function withPatchHead(network: Network, head: PatchHead | undefined): Network {
  function apply<T>(ops: Operations<T>, pixels: T): Outputs<T> {
    const { vector, patches } = network.apply(ops, pixels);
    if (!head || patches === undefined) return { vector };
    const read = (input: T, layer: Dense, at: number): T =>
      applyDense(ops, at === 0 ? input : ops.gelu(input), layer);
    return { vector, patches: head.reduce(read, patches) };
  }
  return { ...network, apply };
}
