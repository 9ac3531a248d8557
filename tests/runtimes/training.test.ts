// This needs the native binding, and fails without it: `npm run build-tensorflow`.
import { expect, test } from "vitest";
import { entryBeside } from "../../sidecar/child-process.ts";
import { runInChild } from "../../sidecar/jobs/child.ts";
import { createWardrobe, DIMS } from "../outfits/wardrobe.ts";

const job = new URL("../../sidecar/recommending/outfits/train-job.ts", import.meta.url).href;
const { lesson, labels } = createWardrobe();

const train = () =>
  runInChild(
    entryBeside(job, "train-main"),
    {
      ...lesson,
      labels,
      dims: DIMS,
      products: lesson.products.map(({ vector: _, ...product }) => product),
    },
    {
      signal: new AbortController().signal,
      floats: lesson.products.map(({ vector }) => vector),
      onProgress: () => {},
    },
  );

test("a job's process learns outfits on the native binding, and a seed repeats its model", async () => {
  const { file, report } = await train();
  expect(report.backend).toBe("tensorflow");
  expect(report.fill_in_the_blank.model).toBeGreaterThan(0.65);
  expect(report.pairs.model).toBeGreaterThan(report.pairs.count_tables + 0.05);
  expect(report.styles.style_vector).toBeGreaterThan(0.9);
  expect((await train()).file === file).toBe(true);
});
