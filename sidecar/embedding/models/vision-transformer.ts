import type { Dense, Weights } from "../../learning/dense.ts";
import { applyDense, type Network, type Operations, type Outputs } from "./network.ts";

export interface Norm {
  scale: Weights;
  shift: Weights;
}

export interface Block {
  attentionNorm: Norm;
  query: Dense;
  key: Dense;
  value: Dense;
  attentionOutput: Dense;
  mlpNorm: Norm;
  expand: Dense;
  contract: Dense;
}

export interface VisionTransformer {
  inputSize: number;
  patchSize: number;
  width: number;
  heads: number;
  epsilon: number;
  /** Projects the raw bytes of a patch: [patchSize * patchSize * 3, width]. */
  patchMatrix: Weights;
  /** All that does not depend on the image, class token first: [1 + patches, width]. */
  tokenOffsets: Weights;
  blocks: Block[];
  finalNorm: Norm;
}

/** A pre-norm transformer over patches (Dosovitskiy et al. 2021). Its vector is the class token. */
export function visionTransformer(model: VisionTransformer): Network {
  function apply<T>(ops: Operations<T>, pixels: T): Outputs<T> {
    const dense = (input: T, layer: Dense) => applyDense(ops, input, layer);
    const norm = (input: T, { scale, shift }: Norm) =>
      ops.layerNorm(input, scale, shift, model.epsilon);

    const patches = ops.patches(pixels, model.inputSize, model.patchSize);
    const projected = ops.prependZeroToken(ops.matMul(patches, model.patchMatrix));
    let tokens = ops.add(projected, ops.constant(model.tokenOffsets));
    let normed = tokens;
    for (const block of model.blocks) {
      // The patches are read before the last block, so there they are only keys and values.
      const wanted = (all: T) => (block === model.blocks.at(-1) ? ops.firstToken(all) : all);
      normed = norm(tokens, block.attentionNorm);
      const attended = ops.attention(
        dense(wanted(normed), block.query),
        dense(normed, block.key),
        dense(normed, block.value),
        model.heads,
      );
      tokens = ops.add(wanted(tokens), dense(attended, block.attentionOutput));
      const expanded = ops.gelu(dense(norm(tokens, block.mlpNorm), block.expand));
      tokens = ops.add(tokens, dense(expanded, block.contract));
    }
    return { vector: norm(tokens, model.finalNorm), patches: normed };
  }

  return { inputSize: model.inputSize, dims: model.width, apply };
}
