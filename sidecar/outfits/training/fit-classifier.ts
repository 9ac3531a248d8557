import * as tf from "@tensorflow/tfjs";
import { createDealer, stepsFor } from "../../learning/batches.ts";
import { applyLayer, learnLayers, randomLayer, tensorOf } from "../../learning/tensorflow.ts";
import type { Classifier } from "../classifier.ts";
import { countEach } from "../pairing.ts";
import { type Run, seedFrom } from "./course.ts";

const PLAN = { passes: 10, batch: 128, min: 200, max: 400 };

export interface Labelled {
  inputs: ArrayLike<number>;
  label: string;
}

/** Inputs should be centred, with a length of about 6. Its names are the labels, commonest first. */
export async function fitClassifier(examples: Labelled[], run: Run): Promise<Classifier> {
  const names = [...countEach(examples.map(({ label }) => label)).keys()];
  const layer = randomLayer(examples[0]?.inputs.length ?? 0, names.length, seedFrom(run.random));
  const deal = createDealer(examples, run.random);
  function loss(): tf.Scalar {
    const batch = deal(PLAN.batch);
    const scores = applyLayer(tensorOf(batch.map(({ inputs }) => inputs)), layer, "data");
    const truth = tensorOf(batch.map(({ label }) => names.map((name) => Number(name === label))));
    return tf.losses.softmaxCrossEntropy(truth, scores);
  }
  const steps = stepsFor(examples.length, PLAN);
  const descent = { steps, rate: 0.03, decay: 0.1, loss };
  return { names, ...(await learnLayers({ layer }, descent, run.progress)) };
}
