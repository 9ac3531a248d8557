import { ok } from "../integration/support/http.ts";
import { load, nearest, randomVectors } from "../integration/support/vectors.ts";

const random = randomVectors(10);
export const products = Array.from({ length: 40 }, (_, at) => ({
  id: `p${at}`,
  embedding: random.any(8),
  price: at,
  title: at % 2 === 0 ? "red dress" : "blue shirt",
}));
export const vector = random.any(8);
export const clause = { lookalike: { vector, k: 5 } };
export const closest = nearest(products, vector, 5).map(({ id }) => id);
export const ownVectors = { vector: { field: "embedding", dims: 8 } };

/** An index of two shards with the products, which a profile must cover already. */
export async function stock(shop, index, body = {}) {
  await ok(shop.call("PUT", `/${index}`, { settings: { number_of_shards: 2 }, ...body }));
  await load(shop.call, index, products);
}

export const refusal = ({ status, body }) => `${status} ${body.error?.type} ${body.error?.reason}`;
