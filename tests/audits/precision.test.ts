import fc from "fast-check";
import { expect, it } from "vitest";
import { intervalOf, precisionOf } from "../../sidecar/audits/precision.ts";
import { climb } from "../../sidecar/tuning/ladder.ts";
import { adviceFrom } from "../../sidecar/tuning/offline.ts";
import { withFrontier } from "../../sidecar/tuning/report.ts";
import { randomVectors } from "../integration/support/vectors.ts";

it("counts a tie with the last true neighbour as right", () => {
  expect(precisionOf([0.9, 0.8, 0.8, 0.7], [0.9, 0.85, 0.8, 0.8])).toBe(0.75);
  expect(precisionOf([0.9], [0.9, 0.8])).toBe(0.5);
});

it("gives perfect queries the exact binomial bound", () => {
  for (const n of [50, 200, 1000]) {
    const { lower, upper } = intervalOf(Array(n).fill(1));
    expect([lower, upper]).toEqual([expect.closeTo(0.025 ** (1 / n), 2), 1]);
  }
  expect(intervalOf(Array(200).fill(1)).lower).toBeLessThan(0.99);
});

it.each([
  ["rare total misses", 0.99, (draw) => Number(draw > 0.01)],
  ["frequent small misses", 0.99, (draw) => (draw < 0.25 ? 0.96 : 1)],
  ["a poor plan", 0.3, (draw) => 0.6 * draw],
])("covers the true precision 95 times in 100 under %s", (_, truth, scoreOf) => {
  const { next } = randomVectors(1);
  const covering = Array.from({ length: 1000 }, () =>
    intervalOf(Array.from({ length: 200 }, () => scoreOf(next()))),
  ).filter(({ lower, upper }) => lower <= truth && truth <= upper);
  expect(covering.length).toBeGreaterThanOrEqual(940);
  expect(covering[0].upper - covering[0].lower).toBeLessThan(0.06);
});

it("marks exactly the points that no other one beats", () => {
  const point = fc.record({ ms: fc.nat(30), precision: fc.nat(30) });
  fc.assert(
    fc.property(fc.uniqueArray(point, { selector: JSON.stringify }), (points) => {
      for (const own of withFrontier(
        points,
        ({ ms }) => ms,
        ({ precision }) => precision,
      )) {
        const asGood = points.filter(
          ({ ms, precision }) => ms <= own.ms && precision >= own.precision,
        );
        expect(own.frontier).toBe(asGood.length === 1);
      }
    }),
    { seed: 1 },
  );
});

it("climbs to the fastest settings that pass, and stays above a share that has failed", async () => {
  const measure = async (settings) => {
    const { share, t, oversample } = settings;
    return {
      settings,
      passes: share >= 0.01 * t && oversample >= 2,
      ms: 100 * share + 20 / t ** 2 + oversample,
    };
  };
  const codebook = { id: 1, m: 8, k: 256 };
  expect(await climb(codebook, 0, measure)).toMatchObject({ t: 3, share: 0.03, oversample: 2 });
  expect((await climb(codebook, 0.1, measure)).share).toBeGreaterThan(0.1);
  expect(await climb(codebook, 0.5, measure)).toBeUndefined();
});

it("advises a codebook only when it is precise and saves a good part of the work", () => {
  const point = (work, precision, codebook?) => ({
    encoder: "subvectors",
    m: 1,
    k: 64,
    work,
    precision,
    codebook,
  });
  expect(adviceFrom([point(0.2, 0.99, 7), point(0.1, 0.99)], 0.99, 7)).toMatchObject({
    k: 64,
    work_now: 0.2,
  });
  expect(
    adviceFrom([point(0.2, 0.99, 7), point(0.17, 0.99), point(0.1, 0.9)], 0.99, 7),
  ).toBeUndefined();
  expect(adviceFrom([point(0.6, 0.99)], 0.99)).toBeUndefined();
});
