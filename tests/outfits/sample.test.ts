import { expect, test } from "vitest";
import { styleMap } from "../../sidecar/outfits/map.ts";
import { learnPairings, rivalsOf } from "../../sidecar/outfits/pairing.ts";
import { usableOutfits } from "../../sidecar/outfits/sample.ts";
import { sampleOutfits } from "../../sidecar/recommending/outfits/sample.ts";

const outfits = Array.from({ length: 3_000 }, (_, at) => [`top${at}`, `bottom${at % 100}`]);

test("outfits that fit in memory are all kept, in their order", async () => {
  const sample = await sampleOutfits(outfits, { dims: 384, seed: 1 });
  expect(sample.outfits).toEqual(outfits);
  expect(sample.ids).toHaveLength(3_100);
});

test("too many are sampled from all over the list, with just the products that they hold", async () => {
  const sample = await sampleOutfits(outfits, { dims: 40_000, seed: 1 });
  expect(sample.ids).toHaveLength(1_000);
  expect(new Set(sample.outfits.flat())).toEqual(new Set(sample.ids));
  expect(outfits.indexOf(sample.outfits.at(-1))).toBeGreaterThan(2_900);
  expect(await sampleOutfits(outfits, { dims: 40_000, seed: 1 })).toEqual(sample);
});

test("an id counts once in an outfit, and a collection is no outfit", () => {
  const ids = Array.from({ length: 31 }, (_, at) => `${at}`);
  expect(usableOutfits([["1", "1"], ["1", "2", "2", "x"], ids], ids)).toEqual({
    outfits: [[1, 2]],
    unknownIds: ["x"],
    skipped: { too_small: 1, too_large: 1, repeated: 0 },
  });
});

test("a category pairs with itself only where outfits show it, and a rare one has no rivals by luck", () => {
  const pairings = learnPairings([
    ...Array(50).fill(["dress", "ring", "ring"]),
    ...Array(50).fill(["shirt", "jeans", "ring"]),
    ["shirt", "kilt"],
  ]);
  expect(rivalsOf(pairings, "ring")).toEqual([]);
  expect(rivalsOf(pairings, "dress").sort()).toEqual(["dress", "jeans", "shirt"]);
  expect(rivalsOf(pairings, "kilt")).toEqual(["kilt"]);
  expect(pairings.find(({ category }) => category === "dress").partners).toEqual(["ring"]);
});

test("a few outfits with two tops do not make tops go with tops", () => {
  const usual = Array(25).fill(["top", "jeans", "bag", "shoes", "hat"]);
  const pairings = learnPairings([
    ...usual,
    ...Array(10).fill(["top", "top", "jeans", "bag", "shoes", "hat"]),
  ]);
  expect(rivalsOf(pairings, "top")).toEqual(["top"]);
});

test("a map of nothing, or of copies, has finite places", () => {
  expect(styleMap([])).toEqual([]);
  const copies = Array(3).fill({ style: [1, 0, 0] });
  for (const { x, y } of styleMap(copies)) expect(x + y).toBeCloseTo(1, 1);
});
