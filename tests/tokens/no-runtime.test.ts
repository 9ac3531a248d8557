import { expect, it, vi } from "vitest";
import { distancesToCells, encode } from "../../sidecar/tokens/distances.ts";
import { trainCodebook } from "../../sidecar/tokens/train.ts";
import { randomVectors } from "../integration/support/vectors.ts";

it("finds the same cells where onnxruntime does not load", async () => {
  const random = randomVectors(3);
  const vectors = Array.from({ length: 200 }, () => new Float32Array(random.any(10)));
  const codebook = { id: 1, ...trainCodebook(vectors, { m: 3, k: 8, seed: 1, rounds: 3 }) };
  const [tokens, distances] = [
    await encode([codebook], vectors),
    await distancesToCells(codebook, vectors[0]),
  ];

  const openSmallGraph = vi.fn(() => Promise.reject(new Error("no binary")));
  vi.resetModules();
  vi.doMock("../../sidecar/tokens/small-graph.ts", () => ({ openSmallGraph }));
  const without = await import("../../sidecar/tokens/distances.ts");
  expect(await without.encode([codebook], vectors)).toEqual(tokens);
  expect([...(await without.distancesToCells(codebook, vectors[0]))]).toEqual(
    [...distances].map((each) => expect.closeTo(each, 5)),
  );
  expect(openSmallGraph).toHaveBeenCalledOnce();
});
