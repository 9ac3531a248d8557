import type { Weights } from "../../learning/dense.ts";
import type { Operations } from "../models/network.ts";
import { FLOAT, type Graph } from "./graph.ts";

/** `constant` decides how weights are stored. */
export function floatOperations(
  { node, tensor, integers }: Graph,
  constant = ({ shape, data }: Weights): string => tensor(FLOAT, shape, data),
): Operations<string> {
  return {
    constant,
    patches(pixels, size, patch) {
      const side = size / patch;
      const floats = node("Cast", [pixels], { to: FLOAT });
      const strips = node("Reshape", [floats, integers(0, side, patch, side, patch * 3)]);
      const squares = node("Transpose", [strips], { perm: [0, 1, 3, 2, 4] });
      return node("Reshape", [squares, integers(0, side * side, patch * patch * 3)]);
    },
    prependZeroToken: (tokens) => node("Pad", [tokens, integers(0, 1, 0, 0, 0, 0)]),
    firstToken: (tokens) => node("Slice", [tokens, integers(0), integers(1), integers(1)]),
    add: (left, right) => node("Add", [left, right]),
    matMul: (tokens, matrix) => node("MatMul", [tokens, constant(matrix)]),
    layerNorm: (tokens, scale, shift, epsilon) =>
      node("LayerNormalization", [tokens, constant(scale), constant(shift)], {
        epsilon: { float: epsilon },
      }),
    attention: (query, key, value, heads) =>
      node("MultiHeadAttention", [query, key, value], { num_heads: heads }),
    gelu: (tokens) => node("Gelu", [tokens]),
  };
}
