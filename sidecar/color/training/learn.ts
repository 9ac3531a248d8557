import {
  type Confusion,
  confusionOf,
  curveOf,
  type Judged,
  type Point,
  pointAt,
  thresholdFor,
} from "../evaluation.ts";
import { type ColorModel, guessColor } from "../model.ts";
import { sharpened, sharpnessFor } from "./calibration.ts";
import { type Example, splitExamples } from "./examples.ts";
import { type Fitting, fitLayers } from "./fit.ts";
import { type Unlabelled, uncoveredExamples } from "./uncovered.ts";

export interface Lesson extends Omit<Fitting, "examples"> {
  examples: Example[];
  unlabelled: Unlabelled;
  start: ColorModel;
  embedder: string;
  /** What the threshold should give. */
  precision: number;
}

/** Every figure is from the test split, which neither the weights nor the threshold have seen. */
export interface Report extends Point {
  names: string[];
  wanted_precision: number;
  /** Whether some threshold gave that on the validation split. */
  threshold_found: boolean;
  products: Record<"training" | "validation" | "test", number>;
  curve: Point[];
  confusion: Confusion;
}

export const judgeAll = (model: ColorModel, examples: Example[]): Judged[] =>
  examples.map(({ color, photos }) => ({ ...guessColor(model, photos), truth: color }));

export async function learnColors(
  lesson: Lesson,
  progress: (share: number) => Promise<void>,
): Promise<{ model: ColorModel; report: Report }> {
  const { names, embedder, precision } = lesson;
  const others = uncoveredExamples(lesson.start, lesson);
  const { training, validation, test } = splitExamples(
    [...lesson.examples, ...others],
    lesson.seed,
  );
  const layers = await fitLayers({ ...lesson, examples: training }, progress);
  const raw = { names, embedder, threshold: 0, ...layers };
  const unbounded = sharpened(raw, sharpnessFor(raw, validation));
  const found = thresholdFor(judgeAll(unbounded, validation), precision);
  // A calibrated confidence is the chance of being right, so this is the safe guess.
  const threshold = found ?? precision;
  const judged = judgeAll(unbounded, test);
  return {
    model: { ...unbounded, threshold },
    report: {
      names,
      ...pointAt(judged, threshold),
      wanted_precision: precision,
      threshold_found: found !== undefined,
      products: { training: training.length, validation: validation.length, test: test.length },
      curve: curveOf(judged),
      confusion: confusionOf(judged, names, threshold),
    },
  };
}
