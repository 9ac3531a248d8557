/**
 * Groups near-identical vectors with a forest of random projection trees (Dasgupta and Freund 2008):
 * each tree halves the set again and again, and only the vectors of one leaf are compared.
 */
import { uniformInt } from "pure-rand/distribution/uniformInt";
import { xoroshiro128plus } from "pure-rand/generator/xoroshiro128plus";
import type { PackedVectors } from "./packed-vectors.ts";

const TREES = 8;
const LEAF = 128;

/** Rows that a chain of pairs at `minSimilarity` or more joins. Each group is in order, and has two or more. */
export async function findGroups(
  vectors: PackedVectors,
  minSimilarity: number,
  progress: (share: number) => Promise<void>,
): Promise<number[][]> {
  const limit = 2 * (1 - minSimilarity);
  const random = xoroshiro128plus(1);
  const rows = Uint32Array.from({ length: vectors.count }, (_, row) => row);
  const parents = rows.slice();
  const heights = new Float32Array(vectors.count);

  function rootOf(row: number): number {
    let at = row;
    while (parents[at] !== at) at = parents[at] = parents[parents[at] as number] as number;
    return at;
  }

  function join(a: number, b: number): void {
    const [rootA, rootB] = [rootOf(a), rootOf(b)];
    // Copies are the slowest to compare, since no dimension tells them apart.
    if (rootA !== rootB && vectors.areWithin(a, b, limit)) parents[rootA] = rootB;
  }

  function split(part: Uint32Array): void {
    if (part.length <= LEAF) {
      for (let a = 1; a < part.length; a++) {
        for (let b = 0; b < a; b++) join(part[a] as number, part[b] as number);
      }
      return;
    }
    const [from, to] = [0, 1].map(() =>
      vectors.row(part[uniformInt(random, 0, part.length - 1)] as number),
    ) as [Float32Array, Float32Array];
    const direction = to.map((value, at) => value - (from[at] as number));
    for (const row of part) heights[row] = vectors.dot(row, direction);
    part.sort((a, b) => (heights[a] as number) - (heights[b] as number));
    const half = part.length >> 1;
    // Thousands of copies of one placeholder fall on both sides of the same cut in every tree.
    join(part[half - 1] as number, part[half] as number);
    split(part.subarray(0, half));
    split(part.subarray(half));
  }

  for (let tree = 0; tree < TREES; tree++) {
    split(rows);
    await progress((tree + 1) / TREES);
  }
  const byRoot = new Map<number, number[]>();
  for (let row = 0; row < vectors.count; row++) {
    const root = rootOf(row);
    if (root === row) continue;
    const group = byRoot.get(root) ?? [root];
    group.push(row);
    byRoot.set(root, group);
  }
  return [...byRoot.values()].map((group) => group.sort((a, b) => a - b));
}
