import type { Dense } from "../learning/dense.ts";
import { softmax, through } from "../learning/dense.ts";
import { DESCRIPTION_LENGTH, descriptionValues } from "./description.ts";
import { BINS } from "./histogram.ts";

/** Histogram and vector are both of unit length. The vector counts for less, or the network learns products by heart. */
export const HISTOGRAM_SCALE = 4;
export const VECTOR_SCALE = 2;

/** A network of two layers that names the color in one photo. Its probabilities are calibrated. */
export interface ColorModel {
  /** Further outputs stand for colors that had too few labels, and only take probability away. */
  names: string[];
  /** The least confidence that gives a tag, unless a profile sets its own. */
  threshold: number;
  /** The id of the model whose vectors it reads. Without one it reads only the histogram. */
  embedder?: string;
  hidden: Dense;
  output: Dense;
}

/** What is stored of a photo. */
export interface Photo {
  colors: string;
  vector: ArrayLike<number>;
}

export interface Guess {
  name: string;
  confidence: number;
}

/** The description, then the vector, as far as `width` goes. */
export function inputsOf({ colors, vector }: Photo, width: number): Float32Array {
  const inputs = new Float32Array(width);
  const described = descriptionValues(colors);
  for (let at = 0; at < width; at++) {
    inputs[at] =
      at < DESCRIPTION_LENGTH
        ? (described[at] as number) * (at < BINS ? HISTOGRAM_SCALE : 1)
        : (vector[at - DESCRIPTION_LENGTH] as number) * VECTOR_SCALE;
  }
  return inputs;
}

export function scoresOf(
  { hidden, output }: Pick<ColorModel, "hidden" | "output">,
  photo: Photo,
): Float32Array {
  const features = through(hidden, inputsOf(photo, hidden.matrix.shape[0] as number));
  for (let at = 0; at < features.length; at++) features[at] = Math.max(0, features[at] as number);
  return through(output, features);
}

/** The likeliest name, by the mean over a product's photos. Photos that disagree lower its confidence. */
export function guessColor(model: ColorModel, photos: Photo[]): Guess {
  const byPhoto = photos.map((photo) => softmax(scoresOf(model, photo)));
  const means = model.names.map(
    (_, at) => byPhoto.reduce((sum, each) => sum + (each[at] as number), 0) / photos.length,
  );
  const confidence = Math.max(...means);
  return { name: model.names[means.indexOf(confidence)] as string, confidence };
}
