import { expect, it } from "vitest";
import { createVectorCache } from "../../sidecar/store/vector-cache.ts";
import { temporaryDatabase } from "./support.ts";

it("stays within its capacity, and keeps what is still in use", () => {
  const cache = createVectorCache(temporaryDatabase(), 10);
  const keys = Array.from({ length: 100 }, (_, at) => Buffer.from(`${at}`));
  for (const [at, key] of keys.entries()) {
    cache.set(key, {
      colors: "AA==",
      vector: new Float32Array([9, at, 0.5]).subarray(1),
      etag: `"${at}"`,
      holders: "a,b",
    });
    expect(cache.get(keys[0])).toEqual({
      colors: "AA==",
      vector: new Float32Array([0, 0.5]),
      etag: '"0"',
      holders: "a,b",
    });
  }
  expect(cache.get(keys[99]).vector).toEqual(new Float32Array([99, 0.5]));
  expect(keys.filter((key) => cache.get(key)).length).toBeLessThanOrEqual(10);
});
