import * as tf from "@tensorflow/tfjs";
import { sum } from "simple-statistics";
import { descriptionValues } from "../../color/description.ts";
import type { Dense } from "../../learning/dense.ts";
import { dot, meanOf } from "../../learning/dense.ts";
import { principalAxes } from "../../learning/principal-axes.ts";
import { tensorOf, weightsOf } from "../../learning/tensorflow.ts";
import { rowsOf } from "../../tokens/vectors.ts";
import type { Look } from "../product.ts";
import type { Reader } from "../reader.ts";

const AXES = { vector: 192, colors: 80 };
/** The usual length of each part of a reading. */
const LENGTH = 6;
const ROUNDS = 8;
/** Axes narrower than this share of the widest are noise, and are not stretched any further. */
const NARROWEST = 1e-3;
/** From 0 to 1. The wide axes mostly hold the category, and style lies in the narrow ones too. */
const WHITENING = 0.25;

function turning(rows: ArrayLike<number>[], most: number): Dense {
  const middle = meanOf(rows);
  const [dims, count] = [middle.length, Math.min(most, middle.length)];
  const covariance = tf.tidy(() => {
    const centred = tf.sub(tensorOf(rows), middle);
    return tf.div(tf.matMul(tf.transpose(centred), centred), rows.length);
  });
  const stretch = (directions: Float32Array[]): Float32Array[] =>
    tf.tidy(() => rowsOf(weightsOf(tf.matMul(tensorOf(directions), covariance)).data, dims));
  const axes = principalAxes({ dims, count, rounds: ROUNDS, stretch });
  covariance.dispose();
  const floor = NARROWEST * (axes[0]?.variance ?? 0) + 1e-6;
  const variances = axes.map(({ variance }) => Math.max(variance, floor));
  const total = sum(variances.map((variance) => variance ** (1 - WHITENING)));
  const [matrix, bias] = [new Float32Array(dims * count), new Float32Array(count)];
  for (const [axis, { direction }] of axes.entries()) {
    const scale = LENGTH / Math.sqrt(total * (variances[axis] as number) ** WHITENING);
    for (const [dim, value] of direction.entries()) matrix[dim * count + axis] = scale * value;
    bias[axis] = -scale * dot(direction, middle);
  }
  return { matrix: { shape: [dims, count], data: matrix }, bias: { shape: [count], data: bias } };
}

export function fitReader(sample: Look[]): Reader {
  const vectors = sample.map(({ vector }) => vector);
  const described = sample.flatMap(({ colors }) => (colors ? [descriptionValues(colors)] : []));
  return {
    vector: turning(vectors, AXES.vector),
    colors: described.length > 0 ? turning(described, AXES.colors) : undefined,
  };
}
