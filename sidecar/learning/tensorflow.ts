/** What every learnt head shares. Only child processes and commands load it, never the proxy. */
import "@tensorflow/tfjs-backend-wasm";
import * as tf from "@tensorflow/tfjs";
import type { Dense, Weights } from "./dense.ts";
import { joined } from "./dense.ts";
import { loadTensorFlow } from "./native/binding.ts";
import { tensorFlowEnvironment } from "./native/installation.ts";

/** WebAssembly needs no native install, and trains these small networks in seconds. Returns its name. */
export async function startTensorFlow(): Promise<string> {
  if (!(await tf.setBackend("wasm")))
    throw new Error("TensorFlow.js could not start its WebAssembly back end");
  return tf.getBackend();
}

/**
 * Takes the native binding where it loads. conda-forge's build loads only in a process that was started
 * with `tensorFlowEnvironment`. Returns the back end's name.
 */
export async function startFastestTensorFlow(): Promise<string> {
  try {
    // These networks are too small for a GPU, whose memory the embedder needs.
    Object.assign(process.env, tensorFlowEnvironment("cpu"));
    loadTensorFlow("cpu");
    if (await tf.setBackend("tensorflow")) return tf.getBackend();
  } catch {
    // The package is optional, and is installed without its binding.
  }
  return startTensorFlow();
}

export const tensorOf = (rows: ArrayLike<number>[]): tf.Tensor =>
  tf.tensor(joined(rows), [rows.length, rows[0]?.length ?? 0]);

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

export const weightsOf = (tensor: tf.Tensor): Weights => ({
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

/** Nothing learns from the gradient of `data`. */
export const dataTimes = (data: tf.Tensor, learnt: tf.Tensor): tf.Tensor =>
  productWith(false)(data, learnt);

/** The inner product of each row of `left` with each row of `right`. */
export const innerProducts = (left: tf.Tensor, right: tf.Tensor): tf.Tensor =>
  productWith(true)(left, tf.transpose(right));

/**
 * A loss that is worked out in TypeScript. `measure` returns it, and adds its slopes to `slopes`. One
 * loop takes the place of the dozens of passes that masks and their gradients would make.
 */
export function plainLoss(
  scores: tf.Tensor,
  measure: (scores: Float32Array, slopes: Float32Array) => number,
): tf.Scalar {
  const slopes = new Float32Array(scores.size);
  const loss = measure(scores.dataSync() as Float32Array, slopes);
  return tf.customGrad(() => ({
    value: tf.scalar(loss),
    gradFunc: (gradient) => tf.mul(tf.tensor(slopes, scores.shape), gradient),
  }))(scores);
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
    await onStep?.(step).catch((error) => {
      optimizer.dispose();
      throw error;
    });
  }
  optimizer.dispose();
}

export const randomLayer = (inputs: number, outputs: number, seed: number): Layer =>
  tf.tidy(() => ({ ...layerFrom(randomDense(inputs, outputs, seed)) }));

/** Descends, and returns the layers' weights. Their tensors are freed, also when `progress` rejects. */
export async function learnLayers<Name extends string>(
  named: Record<Name, Layer>,
  descent: Omit<Descent, "layers" | "onStep">,
  progress: (share: number) => Promise<void>,
): Promise<Record<Name, Dense>> {
  const entries = Object.entries<Layer>(named);
  const layers = entries.map(([, layer]) => layer);
  try {
    await descend({ ...descent, layers, onStep: (step) => progress((step + 1) / descent.steps) });
    const learnt = entries.map(([name, layer]) => [name, denseOf(layer)]);
    return Object.fromEntries(learnt);
  } finally {
    tf.dispose(layers.flatMap(({ matrix, bias }) => [matrix, bias]));
  }
}
