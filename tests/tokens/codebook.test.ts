import { readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, it } from "vitest";
import { defaultModel } from "../../sidecar/embedding/default-model.ts";
import { createCodebook, firstToken } from "../../sidecar/tokens/codebook.ts";
import {
  formatCodebookFile,
  parseCodebookFile,
  STARTER_CODEBOOK,
} from "../../sidecar/tokens/codebook-file.ts";
import { distancesToCells, encode } from "../../sidecar/tokens/distances.ts";
import { balanceOf } from "../../sidecar/tokens/health.ts";
import { chooseProbes, enoughFor, nearestFirst } from "../../sidecar/tokens/probes.ts";
import { roundingTokens } from "../../sidecar/tokens/rounding.ts";
import { trainCodebook } from "../../sidecar/tokens/train.ts";
import { trainFast } from "../../sidecar/tokens/train-fast.ts";
import { randomVectors } from "../integration/support/vectors.ts";

const cases = fc
  .record({
    dims: fc.integer({ min: 1, max: 20 }),
    m: fc.integer({ min: 1, max: 20 }),
    k: fc.integer({ min: 1, max: 11 }),
    seed: fc.nat(),
  })
  .filter(({ dims, m }) => m <= dims)
  .map(({ dims, m, k, seed }) => {
    const random = randomVectors(seed);
    const codebook = createCodebook({
      dims,
      m,
      k,
      centroids: new Float32Array(random.any(k * dims)),
    });
    return { codebook, vector: new Float32Array(random.any(dims)) };
  });

it("encodes each subvector as its nearest centroid, for any m and k", async () => {
  await fc.assert(
    fc.asyncProperty(cases, async ({ codebook, vector }) => {
      const { dims, m, k, centroids } = codebook;
      const expected = Array.from({ length: m }, (_, position) => {
        const [from, to] = [position, position + 1].map((edge) => Math.floor((edge * dims) / m));
        const distances = Array.from({ length: k }, (_, centroid) =>
          Math.hypot(
            ...vector
              .slice(from, to)
              .map((value, at) => value - centroids[centroid * dims + from + at]),
          ),
        );
        return firstToken(codebook) + position * k + distances.indexOf(Math.min(...distances));
      });
      expect(await encode([codebook], [vector])).toEqual([expected]);
      expect(expected.every(Number.isSafeInteger)).toBe(true);
    }),
    { seed: 2, numRuns: 300 },
  );
});

it("probes from a vector's own cell outwards, until the cells hold enough images", async () => {
  await fc.assert(
    fc.asyncProperty(
      cases,
      fc.integer({ min: 1, max: 40 }),
      async ({ codebook, vector }, candidates) => {
        const imagesInCell = new Uint32Array(codebook.m * codebook.k).fill(3);
        const distances = await distancesToCells(codebook, vector);
        const { tokens } = chooseProbes(codebook, distances, imagesInCell, { candidates });
        expect([tokens.map(([first]) => first)]).toEqual(await encode([codebook], [vector]));
        const cells = Math.min(codebook.k, Math.ceil(candidates / 3));
        expect(tokens.map((probed) => new Set(probed).size)).toEqual(Array(codebook.m).fill(cells));
      },
    ),
    { seed: 2, numRuns: 300 },
  );
});

it("trains centroids onto the clusters of each position, the same for one seed", () => {
  const random = randomVectors(1);
  const corners = [
    [0, 0],
    [0, 8],
    [4, 0],
    [4, 8],
  ];
  const vectors = Array.from(
    { length: 400 },
    (_, at) => new Float32Array(random.around(corners[at % 4], 0.2)),
  );
  const training = { m: 2, k: 2, seed: 1, rounds: 10 };
  const codebook = trainCodebook(vectors, training);
  const column = (at) => [codebook.centroids[at], codebook.centroids[2 + at]].sort((a, b) => a - b);
  expect([...column(0), ...column(1)]).toEqual(
    [0, 4, 0, 8].map((value) => expect.closeTo(value, 1)),
  );
  expect(trainCodebook(vectors, training).id).toBe(codebook.id);
});

it("ships a starter codebook for the default model, in a format that round-trips", () => {
  const text = readFileSync(STARTER_CODEBOOK, "utf8");
  const starter = parseCodebookFile(text);
  expect([starter.model, starter.codebook.dims]).toEqual([defaultModel.id, defaultModel.dims]);
  expect(formatCodebookFile(starter)).toBe(text);
  expect(() => parseCodebookFile(text.replace('"version": 1', '"version": 2'))).toThrow(/version/);
});

it("gives a vector the same tokens alone as in a batch, even halfway between two centroids", async () => {
  const random = randomVectors(3);
  const [dims, k] = [384, 2048];
  const centroids = new Float32Array(random.any(k * dims));
  const codebook = createCodebook({ dims, m: 1, k, centroids });
  const vectors = Array.from({ length: 300 }, (_, row) =>
    Float32Array.from(
      { length: dims },
      (_, at) => (centroids[row * dims + at] + centroids[(row + 1) * dims + at]) / 2,
    ),
  );
  const alone = await Promise.all(vectors.map((vector) => encode([codebook], [vector])));
  expect(await encode([codebook], vectors)).toEqual(alone.flat());
});

it("orders the nearest few as a full sort does", () => {
  const distances = fc.float32Array({ min: 0, max: 4, noNaN: true, maxLength: 900, size: "max" });
  fc.assert(
    fc.property(distances, fc.integer({ min: 1, max: 200 }), (all, count) => {
      const sorted = [...all.keys()].sort((a, b) => all[a] - all[b]);
      expect([...nearestFirst(all, count)]).toEqual(sorted.slice(0, count));
    }),
    { seed: 2, numRuns: 200 },
  );
});

it("probes more cells where many are about as near, and fewer where a few stand out", () => {
  const codebook = { id: 1, m: 1, k: 400 };
  const imagesInCell = new Uint32Array(400).fill(100);
  const rising = (step) => Float32Array.from({ length: 400 }, (_, at) => 0.2 + step * at);
  const [flat, usual, steep] = [0.0005, 0.01, 1].map(rising);
  const enough = enoughFor(codebook, [flat, usual, steep], imagesInCell, 2000);
  const cells = (distances) =>
    chooseProbes(codebook, distances, imagesInCell, enough).tokens[0].length;
  expect([flat, usual, steep].map(cells)).toEqual([148, 20, 12]);
});

it("leaves no cell empty when most products share one photo", async () => {
  const random = randomVectors(1);
  const vectors = Array.from({ length: 400 }, (_, at) =>
    Float32Array.from(at < 300 ? [1, 1, 1, 1] : random.any(4)),
  );
  const training = { m: 1, k: 16, seed: 1, rounds: 12 };
  const codebook = await trainFast(vectors, training);
  expect(new Set((await encode([codebook], vectors)).flat()).size).toBe(16);
});

it("measures the balance of cells", () => {
  const shape = { m: 2, k: 2 };
  expect(balanceOf(shape, [5, 5, 5, 5])).toEqual({
    imbalance: 1,
    empty_share: 0,
    largest_share: 0.5,
  });
  expect(balanceOf(shape, [9, 0, 0, 9])).toEqual({
    imbalance: 2,
    empty_share: 0.5,
    largest_share: 1,
  });
});

it("gives rounding tokens to the largest entries, by their rounded values", () => {
  const tokensOf = (...values) => roundingTokens(Float32Array.from(values), 2, 1).sort();
  expect(tokensOf(0.51, 0.1, -0.79)).toEqual(tokensOf(0.49, -0.2, -0.81));
  expect(tokensOf(0.5, 0.1, 0.8)).not.toEqual(tokensOf(0.5, 0.1, -0.8));
});

it.each([
  [{ format: "other" }, /\[format\]/],
  [{ m: 3 }, /m is at most the vectors' 2 dimensions/],
  [{ k: 2 }, /must be k times dims = 4/],
  [{ k: 70_000 }, /at most 65536/],
  [{ centroids: "AAAA" }, /cut short/],
  [{ centroids: Buffer.from(Float32Array.of(1, Number.NaN).buffer).toString("base64") }, /finite/],
])("refuses a file with %j", (change, reason) => {
  const codebook = createCodebook({ dims: 2, m: 1, k: 1, centroids: Float32Array.of(1, 0) });
  const file = JSON.parse(formatCodebookFile({ codebook, model: "own_2", provenance: "" }));
  expect(() => parseCodebookFile(JSON.stringify({ ...file, ...change }))).toThrow(reason);
});
