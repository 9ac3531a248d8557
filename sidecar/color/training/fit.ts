import * as tf from "@tensorflow/tfjs";
import { xoroshiro128plus } from "pure-rand/generator/xoroshiro128plus";
import { createDealer, dropoutMask, stepsFor } from "../../learning/batches.ts";
import type { Dense } from "../../learning/dense.ts";
import {
  applyLayer,
  layerFrom,
  learnLayers,
  randomDense,
  startTensorFlow,
} from "../../learning/tensorflow.ts";
import { DESCRIPTION_LENGTH } from "../description.ts";
import { type ColorModel, inputsOf } from "../model.ts";
import { outputOf } from "./calibration.ts";
import type { Example } from "./examples.ts";

/** Of a model that starts from nothing. */
export const HIDDEN_WIDTH = 192;
const BATCH = 256;
const PLAN = { passes: 30, batch: BATCH, min: 150, max: 3_000 };
export const DROPOUT = { vector: 0.3, hidden: 0.5 };

export interface Fitting {
  examples: Example[];
  names: string[];
  /** Of the vectors. Zero leaves them out. */
  dims: number;
  seed: number;
  /** A model whose first layer to start from, which lets a few labels go a long way. */
  start?: ColorModel;
}

function firstLayer(width: number, { seed, start }: Fitting): Dense {
  if (!start) return randomDense(width, HIDDEN_WIDTH, seed);
  // One that read no vectors starts by ignoring them.
  const { bias } = start.hidden;
  const data = new Float32Array(width * bias.data.length);
  data.set(start.hidden.matrix.data);
  return { matrix: { shape: [width, bias.data.length], data }, bias };
}

/** Each photo is an example of its product's color. The same seed gives the same weights. */
export async function fitLayers(
  fitting: Fitting,
  progress: (share: number) => Promise<void> = async () => {},
): Promise<Pick<ColorModel, "hidden" | "output">> {
  await startTensorFlow();
  const { examples, names, dims, seed } = fitting;
  const width = DESCRIPTION_LENGTH + dims;
  const rows = examples.flatMap(({ color, photos }) =>
    photos.map((photo) => ({ inputs: inputsOf(photo, width), output: outputOf(names, color) })),
  );
  const outputs = names.length + Number(rows.some(({ output }) => output === names.length));
  const hidden = layerFrom(firstLayer(width, fitting));
  const output = layerFrom(randomDense(hidden.bias.size, outputs, seed + 1));
  const random = xoroshiro128plus(seed);
  const deal = createDealer(rows, random);

  function loss(): tf.Scalar {
    const [inputs, truth] = [new Float32Array(BATCH * width), new Float32Array(BATCH * outputs)];
    const kept = dropoutMask(BATCH * dims, DROPOUT.vector, random);
    for (const [at, row] of deal(BATCH).entries()) {
      inputs.set(row.inputs, at * width);
      for (let dim = 0; dim < dims; dim++) {
        inputs[at * width + DESCRIPTION_LENGTH + dim] =
          (row.inputs[DESCRIPTION_LENGTH + dim] as number) * (kept[at * dims + dim] as number);
      }
      truth[at * outputs + row.output] = 1;
    }
    const features = tf.relu(applyLayer(tf.tensor(inputs, [BATCH, width]), hidden, "data"));
    const mask = tf.tensor(dropoutMask(features.size, DROPOUT.hidden, random), features.shape);
    const scores = applyLayer(tf.mul(features, mask), output, "learnt");
    return tf.losses.softmaxCrossEntropy(tf.tensor(truth, scores.shape), scores);
  }

  const descent = { steps: stepsFor(rows.length, PLAN), rate: 4e-3, decay: 0.2, loss };
  return learnLayers({ hidden, output }, descent, progress);
}
