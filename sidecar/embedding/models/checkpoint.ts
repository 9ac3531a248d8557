// ViT (Dosovitskiy et al. 2021) and DINOv2 (Oquab et al. 2023; with registers, Darcet et al. 2024),
// from a checkpoint in the layout of the `transformers` library. Pixel normalisation and layer scale
// are folded into the neighbouring weights, and the position table is resized here, once. The output
// equals the first token of that library's `last_hidden_state`.

import type { Dense } from "../../learning/dense.ts";
import { addTo } from "../../learning/dense.ts";
import { INPUT_SIZE, type Normalisation, type Recipe } from "../model-info.ts";
import type { Network, Operations } from "./network.ts";
import { resizeGrid } from "./position-table.ts";
import type { Checkpoint } from "./safetensors.ts";
import { readTransformerConfig, type TransformerConfig } from "./transformer-config.ts";
import {
  type Block,
  type Norm,
  type VisionTransformer,
  visionTransformer,
} from "./vision-transformer.ts";
import { readWeights } from "./weight-files.ts";

const VIT_NAMES = [
  "layernorm_before",
  "layernorm_after",
  "intermediate.dense",
  "output.dense",
] as const;
const DINOV2_NAMES = ["norm1", "norm2", "mlp.fc1", "mlp.fc2"] as const;

export async function readTransformer(
  folder: string,
  { inputSize = INPUT_SIZE, normalisation, files }: Recipe,
): Promise<Network> {
  const config = await readTransformerConfig(folder);
  const read = await readWeights(folder, `${config.model_type}.`, files);
  const network = visionTransformer({
    inputSize,
    patchSize: config.patch_size,
    width: config.hidden_size,
    heads: config.num_attention_heads,
    epsilon: config.layer_norm_eps,
    ...readEmbeddings(read, config, inputSize / config.patch_size, normalisation),
    blocks: Array.from({ length: config.num_hidden_layers }, (_, index) =>
      readBlock((name, shape) => read(`encoder.layer.${index}.${name}`, shape), config),
    ),
    finalNorm: readNorm(read, "layernorm", config.hidden_size),
  });
  return withRegisters(network, config.num_register_tokens);
}

/** Registers are further tokens that, like the class token, start as nothing but their offsets. */
function withRegisters(network: Network, registers: number): Network {
  function apply<T>(ops: Operations<T>, pixels: T) {
    const prependZeroToken = (patches: T): T =>
      Array.from({ length: 1 + registers }).reduce<T>(
        (tokens) => ops.prependZeroToken(tokens),
        patches,
      );
    return { vector: network.apply({ ...ops, prependZeroToken }, pixels).vector };
  }
  return registers === 0 ? network : { ...network, apply };
}

function readEmbeddings(
  read: Checkpoint,
  config: TransformerConfig,
  side: number,
  normalisation: Normalisation,
): Pick<VisionTransformer, "patchMatrix" | "tokenOffsets"> {
  const { hidden_size: width, patch_size: patch, num_register_tokens: registers } = config;
  const area = patch * patch;
  const kernel = read("embeddings.patch_embeddings.projection.weight", [width, 3, patch, patch]);
  const bias = read("embeddings.patch_embeddings.projection.bias", [width]).data;
  const matrix = new Float32Array(area * 3 * width);
  for (const [channel, { mean, deviation }] of normalisation.entries()) {
    for (let output = 0; output < width; output++) {
      for (let pixel = 0; pixel < area; pixel++) {
        const weight = (kernel.data[(output * 3 + channel) * area + pixel] as number) / deviation;
        matrix[(pixel * 3 + channel) * width + output] = weight / 255;
        bias[output] = (bias[output] as number) - weight * mean;
      }
    }
  }

  const trainedSide = Math.floor(config.image_size / patch);
  const positions = read("embeddings.position_embeddings", [1, 1 + trainedSide ** 2, width]).data;
  const antialias = config.model_type === "dinov2_with_registers";
  const grid = resizeGrid(positions.subarray(width), trainedSide, side, width, antialias);
  for (let start = 0; start < grid.length; start += width) {
    addTo(grid.subarray(start, start + width), bias);
  }
  const tokens = 1 + registers + side ** 2;
  const offsets = new Float32Array(tokens * width);
  offsets.set(read("embeddings.cls_token", [1, 1, width]).data);
  addTo(offsets.subarray(0, width), positions);
  if (registers > 0)
    offsets.set(read("embeddings.register_tokens", [1, registers, width]).data, width);
  offsets.set(grid, (1 + registers) * width);
  return {
    patchMatrix: { shape: [area * 3, width], data: matrix },
    tokenOffsets: { shape: [tokens, width], data: offsets },
  };
}

function readBlock(read: Checkpoint, config: TransformerConfig): Block {
  const { hidden_size: width, intermediate_size: hidden } = config;
  const isVit = config.model_type === "vit";
  const [attentionNorm, mlpNorm, expand, contract] = isVit ? VIT_NAMES : DINOV2_NAMES;
  const scale = (name: string) => (isVit ? undefined : read(`${name}.lambda1`, [width]).data);
  const zeroBiases: Checkpoint = (name, shape) =>
    name.endsWith(".bias") ? { shape, data: new Float32Array(width) } : read(name, shape);
  const projection = (name: string) =>
    readDense(config.qkv_bias ? read : zeroBiases, `attention.attention.${name}`, width, width);
  return {
    attentionNorm: readNorm(read, attentionNorm, width),
    query: projection("query"),
    key: projection("key"),
    value: projection("value"),
    attentionOutput: readDense(read, "attention.output.dense", width, width, scale("layer_scale1")),
    mlpNorm: readNorm(read, mlpNorm, width),
    expand: readDense(read, expand, width, hidden),
    contract: readDense(read, contract, hidden, width, scale("layer_scale2")),
  };
}

function readNorm(read: Checkpoint, name: string, width: number): Norm {
  return { scale: read(`${name}.weight`, [width]), shift: read(`${name}.bias`, [width]) };
}

/** PyTorch stores the matrix as [outputs, inputs]. */
function readDense(
  read: Checkpoint,
  name: string,
  inputs: number,
  outputs: number,
  outputScales?: Float32Array,
): Dense {
  const stored = read(`${name}.weight`, [outputs, inputs]).data;
  const bias = read(`${name}.bias`, [outputs]);
  const data = new Float32Array(stored.length);
  for (let output = 0; output < outputs; output++) {
    const scale = outputScales?.[output] ?? 1;
    bias.data[output] = (bias.data[output] as number) * scale;
    for (let input = 0; input < inputs; input++) {
      data[input * outputs + output] = (stored[output * inputs + input] as number) * scale;
    }
  }
  return { matrix: { shape: [inputs, outputs], data }, bias };
}
