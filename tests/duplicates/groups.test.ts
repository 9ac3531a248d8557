import fc from "fast-check";
import { expect, test } from "vitest";
import { findGroups } from "../../sidecar/duplicates/groups.ts";
import { PackedVectors, pack } from "../../sidecar/duplicates/packed-vectors.ts";

const DIMS = 50;

const unit = (values) => values.map((value) => value / Math.hypot(...values));
const groupsOf = (vectors, similarity) =>
  findGroups(new PackedVectors(pack(vectors, DIMS), DIMS), similarity, async () => {});
const byFirstRow = (groups) => groups.toSorted((a, b) => a[0] - b[0]);

function drawing(seed) {
  let state = seed + 1;
  const next = () => {
    state = (state * 48271) % 2147483647;
    return state / 2147483647 - 0.5;
  };
  return () => unit(Array.from({ length: DIMS }, next));
}

test("finds exactly the planted groups, among strangers and a placeholder with many copies", async () => {
  const property = fc.asyncProperty(
    fc.nat(1e6),
    fc.integer({ min: 2, max: 900 }),
    async (seed, copies) => {
      const draw = drawing(seed);
      const nudged = (vector, by) => unit(draw().map((noise, at) => vector[at] + by * noise));
      const vectors = Array.from({ length: 1_000 }, draw);
      const planted = [];
      for (let row = 1; row <= 30; row++) {
        // At a cosine of about 0.997, and a near miss at about 0.96.
        planted.push([row, vectors.push(nudged(vectors[row], 0.08)) - 1]);
        vectors.push(nudged(vectors[row], 0.3));
      }
      planted.push([0, ...Array.from({ length: copies }, () => vectors.push(vectors[0]) - 1)]);
      expect(byFirstRow(await groupsOf(vectors, 0.99))).toEqual(byFirstRow(planted));
    },
  );
  await fc.assert(property, { seed: 6, numRuns: 8 });
});

test("a similarity of 1 still joins copies, and nothing gives no groups", async () => {
  const [a, b] = [drawing(1)(), drawing(2)()];
  expect(await groupsOf([a, b, a], 1)).toEqual([[0, 2]]);
  expect(await groupsOf([], 0.99)).toEqual([]);
});
