import fc from "fast-check";
import { expect, test } from "vitest";
import { describeColors, descriptionValues } from "../../sidecar/color/description.ts";
import { confusionOf, curveOf, thresholdFor } from "../../sidecar/color/evaluation.ts";
import { findProduct } from "../../sidecar/color/find-product.ts";
import { namesByWord } from "../../sidecar/color/names.ts";
import { toOklab } from "../../sidecar/color/oklab.ts";
import { paletteOf } from "../../sidecar/color/palette.ts";
import { colorInTitle } from "../../sidecar/color/title-color.ts";
import { splitExamples } from "../../sidecar/color/training/examples.ts";
import { centredOnWhite } from "../../sidecar/images/picture.ts";

const seeded = { seed: 5, numRuns: 100 };

test("white, black and red are where OKLab's definition puts them", () => {
  const lab = toOklab(Uint8Array.of(255, 255, 255, 0, 0, 0, 0, 0, 0, 255, 0, 0));
  const wanted = [1, 0, 0, 0, 0, 0, 0, 0, 0, 0.628, 0.2249, 0.1258];
  for (const [at, value] of wanted.entries()) expect(lab[at]).toBeCloseTo(value, 3);
});

test("any picture gives a histogram of unit length and a palette whose shares sum to 1", () => {
  const side = fc.integer({ min: 1, max: 224 });
  const inks = fc.array(fc.uint8Array({ minLength: 3, maxLength: 3 }), {
    minLength: 1,
    maxLength: 60,
  });
  fc.assert(
    fc.property(side, side, inks, (width, height, colors) => {
      const data = new Uint8Array(width * height * 3);
      for (let at = 0; at < width * height; at++)
        data.set(colors[(at >> 4) % colors.length], at * 3);
      const product = findProduct(centredOnWhite(data, { width, height, channels: 3 }, 224));
      expect(Math.hypot(...descriptionValues(describeColors(product)))).toBeCloseTo(1, 1);
      const shares = paletteOf(product).map(({ share }) => share);
      expect(shares.reduce((sum, share) => sum + share)).toBeCloseTo(1, 2);
      expect(shares).toEqual(shares.toSorted((a, b) => b - a).slice(0, 5));
    }),
    seeded,
  );
});

test.each([
  ["Red shirt", ["red"], "red"],
  ["Textured shirt", ["red"], undefined],
  ["Reduced: blue shirt", ["red", "blue"], "blue"],
  ["Red and blue shirt", ["red", "blue"], undefined],
  ["Navy-Blue shirt", ["navy blue", "blue"], "navy blue"],
  ["Red (maroon) shirt", ["red", "maroon"], "red"],
  ["CHEMISES ECRUES", ["écru"], "écru"],
  ["Camicie bianche", ["bianco"], "bianco"],
  ["Camicia bianca e blue", ["bianco", "blue"], undefined],
  ["Blue shirt for the navy", ["navy blue", "blue"], "blue"],
  ["深蓝色衬衫", ["深蓝", "蓝"], "深蓝"],
  ["紅色のシャツ", ["紅色"], "紅色"],
])("the title %s, which matched %j, names %s", (title, matched, color) => {
  const names = namesByWord({
    red: ["Maroon"],
    blue: [],
    "navy blue": [],
    Écru: [],
    紅色: [],
    bianco: [],
    深蓝: [],
    蓝: [],
  });
  expect(colorInTitle(title, matched, names)).toBe(color);
});

test("a split loses no product, keeps a photo on one side, and depends on the seed alone", () => {
  const example = fc.record({
    color: fc.constantFrom("a", "b", "c"),
    group: fc.nat(40).map(String),
  });
  fc.assert(
    fc.property(fc.array(example, { maxLength: 200, size: "max" }), fc.nat(), (examples, seed) => {
      const parts = Object.values(splitExamples(examples, seed));
      expect(parts.flat()).toHaveLength(examples.length);
      const groups = parts.flatMap((part) => [...new Set(part.map(({ group }) => group))]);
      expect(new Set(groups).size).toBe(groups.length);
      expect(Object.values(splitExamples(examples, seed))).toEqual(parts);
    }),
    seeded,
  );
});

test("a color with 20 products has 4 in the test split and 4 in the validation split", () => {
  const examples = Array.from({ length: 520 }, (_, at) => ({
    color: at < 20 ? "rare" : "common",
    group: `${at}`,
  }));
  const { test: tested, validation } = splitExamples(examples, 1);
  for (const part of [tested, validation])
    expect(part.filter(({ color }) => color === "rare")).toHaveLength(4);
});

test("the curve, the threshold and the confusion matrix agree with a count", () => {
  const judged = [
    { truth: "red", name: "red", confidence: 0.9 },
    { truth: "blue", name: "blue", confidence: 0.7 },
    { truth: "gold", name: "red", confidence: 0.6 },
    { truth: "red", name: "blue", confidence: 0.3 },
  ];
  expect([0, 50, 61, 95].map((at) => curveOf(judged)[at])).toEqual([
    { threshold: 0, coverage: 1, precision: 0.5 },
    { threshold: 0.5, coverage: 0.75, precision: 2 / 3 },
    { threshold: 0.61, coverage: 0.5, precision: 1 },
    { threshold: 0.95, coverage: 0, precision: null },
  ]);
  const many = Array(1_000).fill(judged).flat();
  expect(thresholdFor(many, 0.9)).toBe(0.61);
  // Two right answers are too few to outweigh a confidence of 0.7.
  expect(thresholdFor(judged, 0.9)).toBe(0.71);
  expect(thresholdFor(judged.slice(2), 0.9)).toBeUndefined();
  expect(confusionOf(judged, ["red", "blue"], 0.5)).toEqual({
    rows: ["red", "blue", "gold"],
    columns: ["red", "blue", null],
    counts: [
      [1, 0, 1],
      [0, 1, 0],
      [1, 0, 0],
    ],
  });
});
