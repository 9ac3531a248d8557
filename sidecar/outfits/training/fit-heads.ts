import * as tf from "@tensorflow/tfjs";
import { createDealer, dropoutMask, stepsFor } from "../../learning/batches.ts";
import {
  applyLayer,
  dataTimes,
  innerProducts,
  learnLayers,
  plainLoss,
  randomLayer,
  tensorOf,
  weightsOf,
} from "../../learning/tensorflow.ts";
import { countEach } from "../pairing.ts";
import { type Heads, STYLE_DIMS } from "../style.ts";
import { averaging, batchOf, choiceLoss } from "./choices.ts";
import { type Course, type Run, seedFrom } from "./course.ts";

const WIDTH = { min: 128, max: 1_024 };
const PASSES = 25;
const STEPS = { min: 150, max: 1_500 };
/** A batch has about this many products, whatever the size of the outfits. */
const BATCH = { products: 640, share: 1 / 6 };
const DROPOUT = { reading: 0.35, hidden: 0.2 };
/** At the start like goes with like, as colors do, but in these dimensions with unlike, as categories do. */
const OPPOSED_DIMS = 16;
/** Turns a cosine into log odds. */
const SHARPNESS = 8;

const symmetric = (matrix: tf.Tensor): tf.Tensor => tf.div(tf.add(matrix, tf.transpose(matrix)), 2);

export async function fitHeads(
  { outfits, readings, kinds }: Course & { kinds: number[] },
  { random, progress }: Run,
): Promise<Heads> {
  const pieces = outfits.flat();
  const worn = countEach(pieces);
  const batch = Math.ceil(outfits.length * Math.min(BATCH.share, BATCH.products / pieces.length));
  const width = Math.min(WIDTH.max, Math.max(WIDTH.min, 32 * Math.ceil(outfits.length / 128)));

  const hidden = randomLayer(readings[0]?.length ?? 0, width, seedFrom(random));
  const target = randomLayer(width, STYLE_DIMS, seedFrom(random));
  const context = randomLayer(STYLE_DIMS, STYLE_DIMS, seedFrom(random));
  const signs = Array.from({ length: STYLE_DIMS }, (_, dim) => (dim < OPPOSED_DIMS ? -1 : 1));
  tf.tidy(() => context.matrix.assign(tf.mul(tf.eye(STYLE_DIMS), signs)));
  const deal = createDealer(outfits, random);
  const thinned = (values: tf.Tensor, rate: number): tf.Tensor =>
    tf.mul(values, tf.tensor(dropoutMask(values.size, rate, random), values.shape));

  function loss(): tf.Scalar {
    const dealt = batchOf(deal(batch), worn);
    const inputs = tensorOf(dealt.items.map((item) => readings[item] as Float32Array));
    const features = tf.relu(applyLayer(thinned(inputs, DROPOUT.reading), hidden, "data"));
    const long = applyLayer(thinned(features, DROPOUT.hidden), target, "learnt");
    const targets = tf.mul(long, tf.rsqrt(tf.add(tf.sum(tf.square(long), 1, true), 1e-12)));
    const contexts = innerProducts(targets, tf.mul(symmetric(context.matrix), SHARPNESS));
    const means = tf.tensor(averaging(dealt), [dealt.questions.length, dealt.items.length]);
    return plainLoss(innerProducts(dataTimes(means, contexts), targets), (scores, slopes) =>
      choiceLoss(dealt, kinds, scores, slopes),
    );
  }

  const steps = stepsFor(outfits.length, { passes: PASSES, batch, ...STEPS });
  const descent = { steps, rate: 5e-3, decay: 0.1, loss };
  const heads = await learnLayers({ hidden, target, context }, descent, progress);
  const { data, shape } = heads.context.matrix;
  tf.tidy(() => data.set(weightsOf(symmetric(tf.tensor(data, shape))).data));
  return heads;
}
