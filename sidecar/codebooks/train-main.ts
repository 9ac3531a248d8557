// The entry of the child process that trains a codebook.

import { mean } from "simple-statistics";
import { readFloats, runTask } from "../jobs/child.ts";
import { quantisationError } from "../tokens/health.ts";
import { trainFast } from "../tokens/train-fast.ts";
import { rowsOf } from "../tokens/vectors.ts";
import type { Lesson, Trained } from "./train-job.ts";

await runTask<Lesson, Trained>(
  async ({ count, dims, products, heldOut, ...training }, progress) => {
    const rows = rowsOf(await readFloats(count * dims), dims);
    // Evenly, so that every index has its part among them.
    const isHeld = (_: unknown, at: number): boolean => (at * heldOut) % rows.length < heldOut;
    const seen = rows.filter((row, at) => !isHeld(row, at));
    const codebook = await trainFast(seen, training, (round) => progress(round / training.rounds));
    if (heldOut === 0) return { codebook };
    const errorOf = (vectors: Float32Array[]): number =>
      mean(vectors.map((vector) => quantisationError(codebook, vector)));
    // That of the whole index, whose vectors fit better where they were trained on.
    const share = Math.min(1, seen.length / products);
    const error = share * errorOf(seen.filter(isHeld)) + (1 - share) * errorOf(rows.filter(isHeld));
    return { codebook, trainingError: error || undefined };
  },
);
