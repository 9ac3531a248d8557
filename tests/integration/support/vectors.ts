import { uniformFloat64 } from "pure-rand/distribution/uniformFloat64";
import { xoroshiro128plus } from "pure-rand/generator/xoroshiro128plus";
import { ndjson, ok } from "./http.ts";

export function randomVectors(seed) {
  const random = xoroshiro128plus(seed);
  const next = () => uniformFloat64(random);
  const around = (centre, spread) => Array.from(centre, (value) => value + (next() - 0.5) * spread);
  return { next, around, any: (dims) => around(Array(dims).fill(0), 2) };
}

export const cosine = (a, b) =>
  a.reduce((sum, value, at) => sum + value * b[at], 0) / Math.hypot(...a) / Math.hypot(...b);

/** Brute force, outside the cluster. */
export const nearest = (products, vector, k) =>
  products
    .map((product) => ({ product, similarity: cosine(product.embedding, vector) }))
    .sort((a, b) => b.similarity - a.similarity)
    .slice(0, k)
    .map(({ product }) => product);

export const load = (call, index, products) =>
  ok(
    call(
      "POST",
      `/${index}/_bulk?refresh=true`,
      ndjson(...products.flatMap(({ id, ...fields }) => [{ index: { _id: id } }, fields])),
    ),
  );
