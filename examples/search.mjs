// @ts-check
// Searches the demo's catalogue with the official JavaScript client.
//   node examples/search.mjs [photo]
import { readFile } from "node:fs/promises";
import { Client } from "@elastic/elasticsearch";
import { lookalike } from "lookalike";

/** @typedef {{ title: string, price: number, lookalike?: import("lookalike").LookalikeFields }} Product */

const { LOOKALIKE_URL = "http://127.0.0.1:9280", INDEX = "demo", ELASTIC_API_KEY } = process.env;
// The address is the only thing that differs from a client of the cluster itself.
const client = new Client({
  node: LOOKALIKE_URL,
  auth: ELASTIC_API_KEY ? { apiKey: ELASTIC_API_KEY } : undefined,
});

/**
 * @param {string} heading
 * @param {import("@elastic/elasticsearch").estypes.QueryDslQueryContainer} query
 */
async function show(heading, query) {
  /** @type {import("@elastic/elasticsearch").estypes.SearchResponse<Product>} */
  const { hits } = await client.search({ index: INDEX, size: 3, query });
  console.log(heading);
  for (const { _id, _source: product } of hits.hits)
    console.log(`  ${_id}  ${product?.price}  ${product?.lookalike?.color ?? "no color tag"}`);
  return hits.hits[0]?._id;
}

const photo = process.argv[2] ?? new URL("photos/shopper.jpg", import.meta.url);
const byPhoto = lookalike({ image: await readFile(photo, "base64") });

const id = await show("Like the photo", byPhoto);
await show("Like the photo, in blue and under 60", {
  bool: {
    must: byPhoto,
    filter: [{ term: { "lookalike.color": "blue" } }, { range: { price: { lt: 60 } } }],
  },
});
if (id) await show(`Goes with ${id}`, lookalike({ id, mode: "goes_with" }));
