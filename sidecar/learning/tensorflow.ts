/** What every learnt head shares. Only child processes and commands load it, never the proxy. */
import "@tensorflow/tfjs-backend-wasm";
import * as tf from "@tensorflow/tfjs";
import type { Dense, Weights } from "../embedding/models/network.ts";

/** WebAssembly needs no native install, and trains these small networks in seconds. */
export async function startTensorFlow(): Promise<void> {
  if (!(await tf.setBackend("wasm")))
    throw new Error("TensorFlow.js could not start its WebAssembly back end");
}

export interface Layer {
  matrix: tf.Variable;
  bias: tf.Variable;
}

export const layerFrom = ({ matrix, bias }: Dense): Layer => ({
  matrix: tf.variable(tf.tensor(matrix.data, matrix.shape)),
  bias: tf.variable(tf.tensor(bias.data, bias.shape)),
});

export function randomDense(inputs: number, outputs: number, seed: number): Dense {
  const bound = 1 / Math.sqrt(inputs);
  const drawn = tf.randomUniform([inputs, outputs], -bound, bound, "float32", seed);
  const matrix = weightsOf(drawn);
  drawn.dispose();
  return { matrix, bias: { shape: [outputs], data: new Float32Array(outputs) } };
}

const weightsOf = (tensor: tf.Tensor): Weights => ({
  shape: tensor.shape,
  data: new Float32Array(tensor.dataSync()),
});

export const denseOf = ({ matrix, bias }: Layer): Dense => ({
  matrix: weightsOf(matrix),
  bias: weightsOf(bias),
});

/** The built-in gradient asks for transposed products, which this back end does eight times as slowly. */
function productWith(
  needsInputGradient: boolean,
): (input: tf.Tensor, matrix: tf.Tensor) => tf.Tensor {
  return tf.customGrad((...given) => {
    const [input, matrix, save] = given as [tf.Tensor, tf.Tensor, tf.GradSaveFunc];
    save([input, matrix]);
    const gradFunc = (gradient: tf.Tensor, [x, w]: tf.Tensor[]): tf.Tensor[] => [
      needsInputGradient ? tf.matMul(gradient, tf.transpose(w as tf.Tensor)) : (x as tf.Tensor),
      tf.transpose(tf.matMul(tf.transpose(gradient), x as tf.Tensor)),
    ];
    return { value: tf.matMul(input, matrix), gradFunc };
  });
}

/** Takes [rows, inputs]. Nothing learns from the gradient of `data`, so it is not worked out. */
export const applyLayer = (
  input: tf.Tensor,
  { matrix, bias }: Layer,
  kind: "data" | "learnt",
): tf.Tensor => tf.add(productWith(kind === "learnt")(input, matrix), bias);

export interface Descent {
  layers: Layer[];
  steps: number;
  rate: number;
  /** Each step shrinks the matrices by this much of its rate. */
  decay: number;
  loss(step: number): tf.Scalar;
  onStep?(step: number): Promise<void>;
}

const WARM_UP = 0.1;

/** AdamW, with a rate that rises and then falls to nothing. */
export async function descend({
  layers,
  steps,
  rate: peak,
  decay,
  loss,
  onStep,
}: Descent): Promise<void> {
  const optimizer = tf.train.adam(peak);
  const variables = layers.flatMap(({ matrix, bias }) => [matrix, bias]);
  for (let step = 0; step < steps; step++) {
    const done = (step + 1) / steps;
    const rate =
      peak *
      Math.min(done / WARM_UP, (1 + Math.cos((Math.PI * (done - WARM_UP)) / (1 - WARM_UP))) / 2);
    Object.assign(optimizer, { learningRate: rate });
    tf.tidy(() => {
      optimizer.minimize(() => loss(step), false, variables);
      for (const { matrix } of layers) matrix.assign(tf.mul(matrix, 1 - rate * decay));
    });
    await onStep?.(step);
  }
  optimizer.dispose();
}
