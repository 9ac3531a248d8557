// @ts-check
// The shop's queries. The browser sends only values, so it can run no query but these.
import { Client } from "@elastic/elasticsearch";
import { lookalike } from "lookalike";

/** @import { estypes } from "@elastic/elasticsearch" */
/** @typedef {{ title?: string, brand?: string, price?: number, image?: string | string[] }} Product */

export const SIDECAR = process.env.LOOKALIKE_URL ?? "http://127.0.0.1:9280";
const { INDEX = "demo", ELASTIC_API_KEY } = process.env;
const client = new Client({
  node: SIDECAR,
  auth: ELASTIC_API_KEY ? { apiKey: ELASTIC_API_KEY } : undefined,
});

/** @param {estypes.SearchRequest} request */
async function search(request) {
  /** @type {estypes.SearchResponse<Product, { colors: estypes.AggregationsStringTermsAggregate }>} */
  const { hits, aggregations } = await client.search({ index: INDEX, ...request });
  return {
    // Named one by one, so that a field such as the purchase price never reaches the page.
    products: hits.hits.map(({ _id, _source: { title, brand, price, image } = {} }) => ({
      id: _id,
      title,
      brand,
      price,
      image: [image].flat()[0],
    })),
    colors: aggregations?.colors.buckets,
  };
}

/** @param {{ photo: Buffer, like: string | null, words: string | null, color: string | null }} wish */
export function findProducts({ photo, like, words, color }) {
  /** @type {estypes.QueryDslQueryContainer[]} */
  const must = [];
  if (photo.length > 0) must.push(lookalike({ image: photo.toString("base64") }));
  else if (like) must.push(lookalike({ id: like }));
  // A shopper who has asked for nothing yet sees a mix.
  else
    must.push({ function_score: { functions: [{ random_score: { seed: 1, field: "_seq_no" } }] } });
  return search({
    size: 24,
    query: {
      bool: {
        must,
        // Filters apply before the neighbours are chosen.
        filter: [
          { term: { "lookalike.state": "ready" } },
          words ? { match: { title: { query: words, operator: "and" } } } : { match_all: {} },
        ],
      },
    },
    aggs: { colors: { terms: { field: "lookalike.color", size: 20 } } },
    // A post_filter applies after, so the other colors keep their counts.
    post_filter: color ? { term: { "lookalike.color": color } } : undefined,
  });
}

/** @param {string} id */
export function findCompanions(id) {
  return search({ size: 6, query: lookalike({ id, mode: "goes_with" }) });
}
