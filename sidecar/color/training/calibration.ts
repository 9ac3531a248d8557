/** Temperature scaling (Guo et al. 2017), folded into the last layer. */
import type { Weights } from "../../learning/dense.ts";
import { softmax } from "../../learning/dense.ts";
import { type ColorModel, scoresOf } from "../model.ts";
import type { Example } from "./examples.ts";

/** From a quarter to two. A few easy products would otherwise make the model sure of everything. */
const SCALES = Array.from({ length: 61 }, (_, at) => 2 ** (at / 20 - 2));

/** A color that has no name is learnt as one further output. */
export const outputOf = (names: string[], color: string): number =>
  names.includes(color) ? names.indexOf(color) : names.length;

/** `examples` must not have been trained on. */
export function sharpnessFor(model: ColorModel, examples: Example[]): number {
  const cases = examples.flatMap(({ color, photos }) =>
    photos.map((photo) => ({
      scores: scoresOf(model, photo),
      truth: outputOf(model.names, color),
    })),
  );
  const losses = SCALES.map((scale) =>
    cases.reduce((sum, { scores, truth }) => sum - Math.log(softmax(scores, scale)[truth] ?? 1), 0),
  );
  return SCALES[losses.indexOf(Math.min(...losses))] as number;
}

export function sharpened(model: ColorModel, sharpness: number): ColorModel {
  const scaled = ({ shape, data }: Weights): Weights => ({
    shape,
    data: data.map((value) => value * sharpness),
  });
  return {
    ...model,
    output: { matrix: scaled(model.output.matrix), bias: scaled(model.output.bias) },
  };
}
