// This needs the native binding, and fails without it: `npm run build-tensorflow`.
import { expect, test } from "vitest";
import { trainInChild } from "../../sidecar/recommending/outfits/train-in-child.ts";
import { createWardrobe, DIMS } from "../outfits/wardrobe.ts";

const { lesson, labels } = createWardrobe();

const train = (env?) =>
  trainInChild(
    { ...lesson, labels, dims: DIMS },
    { signal: new AbortController().signal, onProgress: () => {} },
    env,
  );

test("a job's process learns outfits on the native binding, and a seed repeats its model", async () => {
  const { file, report } = await train();
  expect(report.backend).toBe("tensorflow");
  expect(report.fill_in_the_blank.model).toBeGreaterThan(0.65);
  expect(report.pairs.model).toBeGreaterThan(report.pairs.count_tables + 0.05);
  expect(report.styles.style_vector).toBeGreaterThan(0.9);
  expect((await train()).file === file).toBe(true);
});

test("a process that the binding's environment kills is followed by one on WebAssembly", async () => {
  const { report, warning } = await train({ NODE_OPTIONS: "--require ./no-such-library" });
  expect(report.backend).toBe("wasm");
  expect(report.fill_in_the_blank.model).toBeGreaterThan(0.65);
  expect(warning).toMatch(/native binding failed/);
});
