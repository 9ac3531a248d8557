import type { Dense } from "../learning/dense.ts";
import { placeOfLargest, softmax, through } from "../learning/dense.ts";

/** Multinomial logistic regression. */
export interface Classifier {
  names: string[];
  layer: Dense;
}

export interface Guess {
  name: string;
  confidence: number;
}

export const chancesOf = ({ layer }: Classifier, inputs: ArrayLike<number>): number[] =>
  softmax(through(layer, inputs));

export function guessWith(classifier: Classifier, inputs: ArrayLike<number>): Guess {
  const chances = chancesOf(classifier, inputs);
  const best = placeOfLargest(chances);
  return { name: classifier.names[best] as string, confidence: chances[best] as number };
}
