import { readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, it } from "vitest";
import { defaultModel } from "../../sidecar/embedding/default-model.ts";
import { createCodebook, encode, firstToken } from "../../sidecar/tokens/codebook.ts";
import {
  formatCodebookFile,
  parseCodebookFile,
  STARTER_CODEBOOK,
} from "../../sidecar/tokens/codebook-file.ts";
import { chooseProbes } from "../../sidecar/tokens/probes.ts";
import { trainCodebook } from "../../sidecar/tokens/train.ts";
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

it("encodes each subvector as its nearest centroid, for any m and k", () => {
  fc.assert(
    fc.property(cases, ({ codebook, vector }) => {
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
      expect(encode(codebook, vector)).toEqual(expected);
      expect(expected.every(Number.isSafeInteger)).toBe(true);
    }),
    { seed: 2, numRuns: 300 },
  );
});

it("probes from a vector's own cell outwards, until the cells hold enough images", () => {
  fc.assert(
    fc.property(cases, fc.integer({ min: 1, max: 40 }), ({ codebook, vector }, candidates) => {
      const imagesInCell = new Uint32Array(codebook.m * codebook.k).fill(3);
      const { tokens } = chooseProbes(codebook, vector, imagesInCell, candidates);
      expect(tokens.map(([first]) => first)).toEqual(encode(codebook, vector));
      const cells = Math.min(codebook.k, Math.ceil(candidates / 3));
      expect(tokens.map((probed) => new Set(probed).size)).toEqual(Array(codebook.m).fill(cells));
    }),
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
