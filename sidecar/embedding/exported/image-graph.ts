// Runs a graph that someone else exported, whichever runtime holds it. Its signature tells how it
// wants its pixels, and which output is the vector.

import type { Weights } from "../../learning/dense.ts";
import { INPUT_SIZE, MAX_INPUT_SIZE, type Recipe } from "../model-info.ts";
import { type Embedding, embeddingsOf, type Session } from "../runtime.ts";
import { STATE_IT } from "../sources/processor-defaults.ts";

export interface ImageGraph {
  /** A side that is not fixed is -1. */
  inputs: { name: string; type: string; shape: number[] }[];
  outputs: string[];
  run(values: Float32Array | Uint8Array, shape: number[], output: string): Promise<Weights>;
  close(): Promise<void>;
}

export type SizedSession = Session & { inputSize: number };

/** The most fitting first. */
const VECTOR_NAMES = [
  "image_embeds",
  "image_features",
  "embedding",
  "embeddings",
  "pooler_output",
  "last_hidden_state",
];

export function vectorOutput(outputs: string[], wanted: string[]): string {
  const found = wanted.find((name) => outputs.includes(name));
  const [only, ...others] = outputs;
  if (found) return found;
  if (only && others.length === 0 && !/^(logits|last_hidden_state)$/.test(only)) return only;
  throw new Error(`its outputs are ${outputs.join(", ")}; expected one of ${wanted.join(", ")}`);
}

/** CLIP's pooled output is not yet projected into the space that it shares with text. SigLIP's is. */
export const sharedSpaceNames = (recipe: Recipe, side: "image" | "text"): string[] => [
  `${side}_embeds`,
  ...(recipe.family === "siglip" ? ["pooler_output"] : []),
];

function layoutOf({ inputs }: ImageGraph, recipe: Recipe) {
  const [input, ...others] = inputs;
  if (!input || others.length > 0) {
    throw new Error(
      `its inputs are ${inputs.map(({ name }) => name).join(", ")}; expected images alone`,
    );
  }
  const { name, type, shape } = input;
  if (type !== "float32" && type !== "uint8")
    throw new Error(`its input ${name} is ${type}; expected float32 or uint8`);
  // Exporters often leave every side open, and PyTorch puts the channels first.
  const channelsFirst = shape[1] === 3 || (shape[1] === -1 && shape[3] !== 3);
  const [batch = -1, channels, ...sides] = channelsFirst
    ? shape
    : [shape[0], shape[3], shape[1], shape[2]];
  const size = sides.find((side) => side !== -1) ?? recipe.inputSize ?? INPUT_SIZE;
  const isSquare = sides.every((side) => side === -1 || side === size);
  if (
    shape.length !== 4 ||
    (channels !== 3 && channels !== -1) ||
    !isSquare ||
    size > MAX_INPUT_SIZE
  ) {
    throw new Error(
      `its input ${name} has shape [${shape}]; expected a batch of RGB squares of at most ${MAX_INPUT_SIZE} pixels a side`,
    );
  }
  if (size !== (recipe.inputSize ?? size)) {
    throw new Error(
      `it takes ${size} pixels a side, but its image processor gives ${recipe.inputSize}`,
    );
  }
  // Other values than it was trained on give vectors that look right, and rank badly.
  if (type === "float32" && recipe.valuesUnknown)
    throw new Error(`nothing says which values its input ${name} was trained on; ${STATE_IT}`);
  return { batch, size, channelsFirst, takesBytes: type === "uint8" };
}

export function imageSession(graph: ImageGraph, recipe: Recipe): SizedSession {
  const { batch, size, channelsFirst, takesBytes } = layoutOf(graph, recipe);
  const output = vectorOutput(
    graph.outputs,
    recipe.text ? sharedSpaceNames(recipe, "image") : VECTOR_NAMES,
  );
  const area = size * size;
  const levels = recipe.normalisation.map(({ mean, deviation }) =>
    Float32Array.from({ length: 256 }, (_, byte) =>
      takesBytes ? byte : (byte / 255 - mean) / deviation,
    ),
  );

  async function runOnce(images: Uint8Array[]): Promise<Embedding[]> {
    const rows = Math.max(batch, images.length);
    const values = new (takesBytes ? Uint8Array : Float32Array)(rows * area * 3);
    const [pixelStep, channelStep] = channelsFirst ? [1, area] : [3, 1];
    for (const [row, pixels] of images.entries()) {
      for (const [channel, level] of levels.entries()) {
        const start = row * area * 3 + channel * channelStep;
        for (let at = 0; at < area; at++) {
          values[start + at * pixelStep] = level[pixels[at * 3 + channel] as number] as number;
        }
      }
    }
    const { shape, data } = await graph.run(
      values,
      channelsFirst ? [rows, 3, size, size] : [rows, size, size, 3],
      output,
    );
    const stride = data.length / rows;
    // A transformer's first token stands for the whole image.
    const dims =
      output === "last_hidden_state" && shape.length === 3 ? (shape[2] as number) : stride;
    if (shape[0] !== rows || !shape.slice(1).includes(dims) || !(data instanceof Float32Array)) {
      throw new Error(
        `its output ${output} has shape [${shape}]; expected one float32 vector an image`,
      );
    }
    return images.flatMap((_, row) =>
      embeddingsOf(1, { vector: data.subarray(row * stride, row * stride + dims) }),
    );
  }

  return {
    inputSize: size,
    async run(images) {
      const step = batch > 0 ? batch : images.length;
      const embeddings: Embedding[] = [];
      for (let at = 0; at < images.length; at += step)
        embeddings.push(...(await runOnce(images.slice(at, at + step))));
      return embeddings;
    },
    close: graph.close,
  };
}
