// The entry of the child process that trains a codebook.

import { mean } from "simple-statistics";
import { runTask } from "../jobs/child.ts";
import { quantisationError } from "../tokens/health.ts";
import { openNearestCentroids } from "../tokens/nearest-centroids.ts";
import { trainFast } from "../tokens/train-fast.ts";
import { rowsOf } from "../tokens/vectors.ts";
import type { Lesson, Trained } from "./train-job.ts";

await runTask<Lesson, Trained>(async ({ samples, dims, heldOut, ...training }, progress) => {
  const rows = samples.flatMap((sample) => rowsOf(sample, dims));
  // Evenly, so that every index has its part among them.
  const isHeld = (_: unknown, at: number): boolean => (at * heldOut) % rows.length < heldOut;
  const codebook = await trainFast(
    await openNearestCentroids(),
    rows.filter((row, at) => !isHeld(row, at)),
    training,
    (round) => progress(round / training.rounds),
  );
  const errors = rows.filter(isHeld).map((vector) => quantisationError(codebook, vector));
  return { codebook, trainingError: (errors.length > 0 && mean(errors)) || undefined };
});
