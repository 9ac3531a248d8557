/**
 * Trains the patch head on two losses. One asks it for the patches that agree with the label, which
 * gives whole shapes. The other is a color network's that sees what it picks, which sharpens them.
 */
import * as tf from "@tensorflow/tfjs";
import { xoroshiro128plus } from "pure-rand/generator/xoroshiro128plus";
import { DESCRIPTION_LENGTH } from "../../sidecar/color/description.ts";
import {
  BACKDROP_WEIGHT,
  PATCH_OUTPUTS,
  SHARPNESS,
  TRAITS,
} from "../../sidecar/color/find-product.ts";
import { BINS } from "../../sidecar/color/histogram.ts";
import { HISTOGRAM_SCALE, VECTOR_SCALE } from "../../sidecar/color/model.ts";
import { DROPOUT, HIDDEN_WIDTH } from "../../sidecar/color/training/fit.ts";
import type { PatchHead } from "../../sidecar/embedding/models/network.ts";
import { createDealer, dropoutMask } from "../../sidecar/learning/batches.ts";
import {
  applyLayer,
  denseOf,
  descend,
  type Layer,
  layerFrom,
  randomDense,
} from "../../sidecar/learning/tensorflow.ts";
import { DIMS, PATCHES, type Studied } from "./features.ts";
import { NAMES } from "./labelled-photos.ts";
import { addPatchHistograms, type PatchTargets, patchTargets } from "./patch-targets.ts";

const WIDTH = 48;
const BATCH = 32;
const PASSES = 4;
const SHAPE_LOSS_WEIGHT = 1;

/** This back end has no `erf`. The two forms differ by under 0.001. */
const gelu = (x: tf.Tensor): tf.Tensor =>
  tf.mul(x, tf.sigmoid(tf.mul(x, tf.add(tf.mul(tf.square(x), 0.0713548), 1.5957691))));

function applyHead([first, second]: Layer[], features: Float32Array): tf.Tensor {
  const input = tf.tensor(features, [features.length / DIMS, DIMS]);
  return applyLayer(gelu(applyLayer(input, first as Layer, "data")), second as Layer, "learnt");
}

/** What the embedder will hand back for each photo, once it has this head. */
export function headOutputs(head: PatchHead, photos: Studied[]): Float32Array[] {
  const layers = head.map(layerFrom);
  const features = new Float32Array(PATCHES * DIMS);
  return photos.map((photo) => {
    photo.readPatches(features);
    return tf.tidy(() => new Float32Array(applyHead(layers, features).dataSync()));
  });
}

/** From [photos, patches] weights to [photos, bins]. Written out, so that the histograms get no gradient. */
function weighHistograms(focus: tf.Tensor, histograms: Float32Array): tf.Tensor {
  // Made twice, because tensors from the forward pass are gone by the backward one.
  const all = (): tf.Tensor => tf.tensor(histograms, [BATCH, PATCHES, BINS]);
  return tf.customGrad((weights) => ({
    value: tf.reshape(tf.matMul(tf.expandDims(weights as tf.Tensor, 1), all()), [BATCH, BINS]),
    gradFunc: (gradient) =>
      tf.reshape(tf.matMul(all(), tf.expandDims(gradient, 2)), [BATCH, PATCHES]),
  }))(focus);
}

export async function trainPatchHead(photos: Studied[], seed: number): Promise<PatchHead> {
  const targets = patchTargets(photos);
  const shapes = [
    [DIMS, WIDTH],
    [WIDTH, PATCH_OUTPUTS],
    [DESCRIPTION_LENGTH + DIMS, HIDDEN_WIDTH],
    [HIDDEN_WIDTH, NAMES.length],
  ] as const;
  const layers = shapes.map(([inputs, outputs], at) =>
    layerFrom(randomDense(inputs, outputs, seed + at)),
  );
  const [head, [hidden, output]] = [layers.slice(0, 2), layers.slice(2) as [Layer, Layer]];
  const random = xoroshiro128plus(seed);
  const deal = createDealer(photos, random);
  const features = new Float32Array(BATCH * PATCHES * DIMS);
  const histograms = new Float32Array(BATCH * PATCHES * BINS);
  const thinned = (values: tf.Tensor, rate: number): tf.Tensor =>
    tf.mul(values, tf.tensor(dropoutMask(values.size, rate, random), values.shape));

  function loss(): tf.Scalar {
    const batch = deal(BATCH);
    const stacked = (rowOf: (photo: Studied) => ArrayLike<number>): tf.Tensor =>
      tf.tensor(batch.map((photo) => Array.from(rowOf(photo))));
    histograms.fill(0);
    for (const [at, photo] of batch.entries()) {
      photo.readPatches(features.subarray(at * PATCHES * DIMS));
      addPatchHistograms(
        histograms.subarray(at * PATCHES * BINS),
        photo.samples,
        BACKDROP_WEIGHT.withPatches,
      );
    }
    const outputs = tf.reshape(applyHead(head, features), [BATCH, PATCHES, PATCH_OUTPUTS]);
    const [oddsColumn, traitsByPatch] = tf.split(outputs, [1, TRAITS], 2) as [tf.Tensor, tf.Tensor];
    const odds = tf.reshape(oddsColumn, [BATCH, PATCHES]);
    const [agreeing, filled] = (["agreeing", "filled"] as const).map((key) =>
      stacked((photo) => (targets.get(photo) as PatchTargets)[key]),
    ) as [tf.Tensor, tf.Tensor];
    const shapeLoss = tf.mean(tf.mul(filled, tf.sub(tf.softplus(odds), tf.mul(odds, agreeing))));

    // The same steps as productIn and describeColors, in operations that have gradients.
    const focus = tf.add(tf.exp(tf.mul(tf.softplus(tf.neg(odds)), -SHARPNESS)), 1e-12);
    const normalised = (values: tf.Tensor): tf.Tensor => tf.div(values, tf.sum(values, 1, true));
    const roots = tf.sqrt(tf.add(normalised(weighHistograms(focus, histograms)), 1e-5));
    const shares = normalised(
      tf.mul(focus, tf.sum(tf.tensor(histograms, [BATCH, PATCHES, BINS]), 2)),
    );
    const traits = tf.tanh(tf.sum(tf.mul(tf.expandDims(shares, 2), traitsByPatch), 1));

    const vectors = thinned(
      stacked(({ vector }) => vector),
      DROPOUT.vector,
    );
    const inputs = tf.concat(
      [tf.mul(roots, HISTOGRAM_SCALE), traits, tf.mul(vectors, VECTOR_SCALE)],
      1,
    );
    const scores = applyLayer(
      thinned(tf.relu(applyLayer(inputs, hidden, "learnt")), DROPOUT.hidden),
      output,
      "learnt",
    );
    const truth = stacked(({ color }) => NAMES.map((name) => Number(name === color)));
    return tf.add(
      tf.losses.softmaxCrossEntropy(truth, scores),
      tf.mul(shapeLoss, SHAPE_LOSS_WEIGHT),
    );
  }

  await descend({
    layers,
    steps: Math.ceil((PASSES * photos.length) / BATCH),
    rate: 3e-3,
    decay: 0.05,
    loss,
  });
  return head.map(denseOf);
}
