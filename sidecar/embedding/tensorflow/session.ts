import type { Tensor } from "@tensorflow/tfjs";
import type { Weights } from "../../learning/dense.ts";
import type { TensorFlow } from "../../learning/native/binding.ts";
import type { Network, Operations } from "../models/network.ts";
import { embeddingsOf, type Session } from "../runtime.ts";

/** One operation of the network. A value is known by the step that makes it. */
interface Step {
  inputs: Step[];
  compute(...inputs: Tensor[]): Tensor;
}

/**
 * Records the network once, so that its weights go to the device once, and so that each value can be
 * freed after its last use: a large batch would not fit with all of them alive.
 */
export function openTensorFlowSession(tf: TensorFlow, network: Network): Session {
  const weights: Tensor[] = [];
  const steps: Step[] = [];
  const pixels: Step = { inputs: [], compute: (given) => given };
  const ops = operations(
    tf,
    (inputs, compute) => steps[steps.push({ inputs, compute }) - 1] as Step,
    ({ data, shape }) => weights[weights.push(tf.tensor(data, shape)) - 1] as Tensor,
  );
  const { vector, patches } = network.apply(ops, pixels);
  const lastUse = new Map(
    steps.flatMap((step) => step.inputs.map((input) => [input, step] as const)),
  );
  for (const output of [vector, patches]) lastUse.delete(output as Step);

  return {
    async run(images) {
      const shape = [images.length, network.inputSize, network.inputSize, 3];
      const values = new Map([[pixels, tf.tensor(new Float32Array(Buffer.concat(images)), shape)]]);
      const read = (step: Step): Weights => {
        const tensor = values.get(step) as Tensor;
        return { shape: tensor.shape, data: tensor.dataSync() as Float32Array };
      };
      try {
        for (const step of steps) {
          const inputs = step.inputs.map((input) => values.get(input) as Tensor);
          values.set(
            step,
            tf.tidy(() => step.compute(...inputs)),
          );
          for (const input of step.inputs)
            if (lastUse.get(input) === step) values.get(input)?.dispose();
        }
        return embeddingsOf(images.length, {
          vector: read(vector).data,
          patches: patches && read(patches),
        });
      } finally {
        tf.dispose([...values.values()]);
      }
    },
    close: async () => tf.dispose(weights),
  };
}

function operations(
  tf: TensorFlow,
  step: (inputs: Step[], compute: Step["compute"]) => Step,
  upload: (weights: Weights) => Tensor,
): Operations<Step> {
  const constant = (weights: Weights): Step => {
    const tensor = upload(weights);
    // A clone shares the memory, and may be freed like any other value.
    return step([], () => tf.clone(tensor));
  };
  const sides = (tokens: Tensor) => tokens.shape as [number, number, number];
  return {
    constant,
    patches: (pixels, size, patch) =>
      step([pixels], (x) => {
        const side = size / patch;
        const squares = tf.transpose(
          tf.reshape(x, [-1, side, patch, side, patch * 3]),
          [0, 1, 3, 2, 4],
        );
        return tf.reshape(squares, [-1, side * side, patch * patch * 3]);
      }),
    prependZeroToken: (tokens) =>
      step([tokens], (x) => tf.concat([tf.zeros([sides(x)[0], 1, sides(x)[2]]), x], 1)),
    firstToken: (tokens) => step([tokens], (x) => tf.slice(x, [0, 0, 0], [-1, 1, -1])),
    add: (left, right) => step([left, right], (x, y) => tf.add(x, y)),
    matMul: (tokens, matrix) =>
      step([tokens, constant(matrix)], (x, weights) => {
        const [batch, count, width] = sides(x);
        return tf.reshape(tf.matMul(tf.reshape(x, [-1, width]), weights), [batch, count, -1]);
      }),
    layerNorm: (tokens, scale, shift, epsilon) =>
      step([tokens, constant(scale), constant(shift)], (x, gain, bias) => {
        const centred = tf.sub(x, tf.mean(x, -1, true));
        const spread = tf.rsqrt(tf.add(tf.mean(tf.square(centred), -1, true), epsilon));
        return tf.add(tf.mul(tf.mul(centred, spread), gain), bias);
      }),
    attention: (query, key, value, heads) =>
      step([query, key, value], (q, k, v) => {
        const [batch, , width] = sides(q);
        const byHead = (x: Tensor) =>
          tf.transpose(tf.reshape(x, [batch, -1, heads, width / heads]), [0, 2, 1, 3]);
        const scores = tf.matMul(
          byHead(tf.mul(q, (width / heads) ** -0.5)),
          byHead(k),
          false,
          true,
        );
        const mixed = tf.matMul(tf.softmax(scores), byHead(v));
        return tf.reshape(tf.transpose(mixed, [0, 2, 1, 3]), q.shape);
      }),
    gelu: (tokens) =>
      step([tokens], (x) => tf.mul(tf.mul(x, 0.5), tf.add(tf.erf(tf.mul(x, Math.SQRT1_2)), 1))),
  };
}
