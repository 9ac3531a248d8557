// DINOv2 (Oquab et al. 2023), from a checkpoint in the layout of the `transformers` library.
// Pixel normalisation and layer scale are folded into the neighbouring weights, and the position
// table is resized here, once. The output equals that library's `pooler_output`.
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { INPUT_SIZE, WEIGHTS_FILE } from "../model-info.ts";
import { type Dinov2Config, readDinov2Config } from "./dinov2-config.ts";
import type { Dense, Network } from "./network.ts";
import { addScaled, resizeGrid } from "./position-table.ts";
import { type Checkpoint, openSafetensors } from "./safetensors.ts";
import {
  type Block,
  type Norm,
  type VisionTransformer,
  visionTransformer,
} from "./vision-transformer.ts";

const IMAGENET_CHANNELS = [
  { mean: 0.485, deviation: 0.229 },
  { mean: 0.456, deviation: 0.224 },
  { mean: 0.406, deviation: 0.225 },
];

export async function readDinov2(folder: string): Promise<Network> {
  const config = await readDinov2Config(folder);
  const read = openSafetensors(await readFile(join(folder, WEIGHTS_FILE)), "dinov2.");
  return visionTransformer({
    inputSize: INPUT_SIZE,
    patchSize: config.patch_size,
    width: config.hidden_size,
    heads: config.num_attention_heads,
    epsilon: config.layer_norm_eps,
    ...readEmbeddings(read, config),
    blocks: Array.from({ length: config.num_hidden_layers }, (_, index) =>
      readBlock((name, shape) => read(`encoder.layer.${index}.${name}`, shape), config),
    ),
    finalNorm: readNorm(read, "layernorm", config.hidden_size),
  });
}

function readEmbeddings(
  read: Checkpoint,
  config: Dinov2Config,
): Pick<VisionTransformer, "patchMatrix" | "tokenOffsets"> {
  const { hidden_size: width, patch_size: patch } = config;
  const area = patch * patch;
  const kernel = read("embeddings.patch_embeddings.projection.weight", [width, 3, patch, patch]);
  const bias = read("embeddings.patch_embeddings.projection.bias", [width]).data;
  const matrix = new Float32Array(area * 3 * width);
  for (const [channel, { mean, deviation }] of IMAGENET_CHANNELS.entries()) {
    for (let output = 0; output < width; output++) {
      for (let pixel = 0; pixel < area; pixel++) {
        const weight = (kernel.data[(output * 3 + channel) * area + pixel] as number) / deviation;
        matrix[(pixel * 3 + channel) * width + output] = weight / 255;
        bias[output] = (bias[output] as number) - weight * mean;
      }
    }
  }

  const trainedSide = Math.floor(config.image_size / patch);
  const side = INPUT_SIZE / patch;
  const positions = read("embeddings.position_embeddings", [1, 1 + trainedSide ** 2, width]).data;
  const classToken = read("embeddings.cls_token", [1, 1, width]).data;
  const offsets = new Float32Array((1 + side ** 2) * width);
  offsets.set(positions.subarray(0, width));
  offsets.set(resizeGrid(positions.subarray(width), trainedSide, side, width), width);
  for (let start = 0; start < offsets.length; start += width) {
    addScaled(offsets.subarray(start, start + width), start === 0 ? classToken : bias, 1);
  }
  return {
    patchMatrix: { shape: [area * 3, width], data: matrix },
    tokenOffsets: { shape: [1 + side ** 2, width], data: offsets },
  };
}

function readBlock(read: Checkpoint, config: Dinov2Config): Block {
  const width = config.hidden_size;
  const hidden = Math.floor(width * config.mlp_ratio);
  const attentionScale = read("layer_scale1.lambda1", [width]).data;
  const mlpScale = read("layer_scale2.lambda1", [width]).data;
  return {
    attentionNorm: readNorm(read, "norm1", width),
    query: readDense(read, "attention.attention.query", width, width),
    key: readDense(read, "attention.attention.key", width, width),
    value: readDense(read, "attention.attention.value", width, width),
    attentionOutput: readDense(read, "attention.output.dense", width, width, attentionScale),
    mlpNorm: readNorm(read, "norm2", width),
    expand: readDense(read, "mlp.fc1", width, hidden),
    contract: readDense(read, "mlp.fc2", hidden, width, mlpScale),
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
