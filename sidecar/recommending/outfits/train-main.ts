// The entry of the child process that trains the outfit models.

import { readFloats, runTask } from "../../jobs/child.ts";
import { learnOutfits } from "../../outfits/learn.ts";
import { formatOutfitModel } from "../../outfits/model-file.ts";
import type { Errand, Trained } from "./train-in-child.ts";

await runTask<Errand, Trained>(async ({ dims, ...lesson }, progress) => {
  const floats = await readFloats(lesson.products.length * dims);
  const products = lesson.products.map((product, at) => ({
    ...product,
    vector: floats.subarray(at * dims, (at + 1) * dims),
  }));
  const { model, report } = await learnOutfits({ ...lesson, products }, progress);
  return { file: formatOutfitModel(model), report };
});
