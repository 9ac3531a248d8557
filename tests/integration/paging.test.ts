import { beforeAll, describe, expect, it } from "vitest";
import { VERSIONS } from "./support/engines.ts";
import { idsOf, ok } from "./support/http.ts";
import { isOpenSearch, openPointInTime } from "./support/opensearch.ts";
import { useShop } from "./support/shop.ts";
import { cosine, load, randomVectors } from "./support/vectors.ts";

const random = randomVectors(11);
const vector = random.any(16);
/** Each style comes in 7 sizes with one photo, and the 4th nearest in 90: ties lie across any k. */
const styles = Array.from({ length: 190 }, () => random.any(16)).sort(
  (a, b) => cosine(b, vector) - cosine(a, vector),
);
const products = styles
  .flatMap((embedding, style) =>
    Array.from({ length: style === 3 ? 90 : 7 }, (_, size) => ({ embedding, style, size })),
  )
  .map((product, at) => ({
    ...product,
    id: `p${(at * 7919) % 10_007}`,
    price: (at * 37) % 1601,
    // The nearest 1,000 products hold only 6 of these.
    line: Math.floor(at / 170),
  }));
const byId = (a, b) => (a.id < b.id ? -1 : 1);
const closest = (k) => products.toSorted((a, b) => a.style - b.style || byId(a, b)).slice(0, k);
const cheapestFirst = (list) => list.toSorted((a, b) => a.price - b.price).map(({ id }) => id);
const clause = (options = {}) => ({ lookalike: { vector, ...options } });

describe.each(VERSIONS)("paging and counting on %s", (version) => {
  const shop = useShop(version);
  const indexOf = (shards) => `paging-${shards}`;

  beforeAll(async () => {
    await shop.profile("paging", {
      indices: ["paging-*"],
      vector: { field: "embedding", dims: 16 },
    });
    for (const shards of [1, 5]) {
      await ok(
        shop.direct("PUT", `/${indexOf(shards)}`, { settings: { number_of_shards: shards } }),
      );
      // Two segments, whose int8 scores differ for one photo.
      for (const half of [0, 1]) {
        const some = products.filter(({ size }) => size % 2 === half);
        await load(shop.call, indexOf(shards), some);
      }
    }
  });

  describe.each([1, 5])("with %i shards", (shards) => {
    const index = indexOf(shards);
    const search = (body, path = `/${index}/_search`) => ok(shop.call("POST", path, body));
    const rewrite = (some) => load(shop.call, index, some);

    /** `next` gives the part of a request that asks for the page after these hits. */
    async function pages(body, next, path?) {
      const hits = [];
      for (let page = [true]; page.length > 0; hits.push(...page)) {
        expect(hits.length).toBeLessThan(products.length);
        const rest = hits.length > 0 ? await next(hits) : {};
        page = (await search({ size: 30, _source: false, ...body, ...rest }, path)).body.hits.hits;
      }
      return hits.map(({ _id }) => _id);
    }
    const from = ({ length }) => ({ from: length });
    const after = (hits) => ({ search_after: hits.at(-1).sort });

    it.each([30, 128])("gives a tie at place %i to the lowest ids", async (k) => {
      const aggs = { sizes: { terms: { field: "size", size: 100 } } };
      const reply = await search({ size: k, query: clause({ k }), aggs, sort: "price" });
      expect(idsOf(reply)).toEqual(cheapestFirst(closest(k)));
      expect(reply.body.hits.total).toEqual({ value: k, relation: "eq" });
      const sizes = reply.body.aggregations.sizes.buckets.flatMap(({ key, doc_count }) =>
        Array(doc_count).fill(key),
      );
      expect(sizes.sort()).toEqual(
        closest(k)
          .map(({ size }) => size)
          .sort(),
      );
      expect((await search({ query: clause({ k }) }, `/${index}/_count`)).body.count).toBe(k);
    });

    it("pages by score as one long page would", async () => {
      const whole = idsOf(await search({ size: 100, query: clause() }));
      expect(new Set(whole).size).toBe(100);
      expect(await pages({ query: clause() }, from)).toEqual(whole);
    });

    it("pages by score after a first page that has facets", async () => {
      const query = clause({ k: 128 });
      const aggs = { sizes: { terms: { field: "size" } } };
      const found = await pages({ query, aggs }, (hits) => ({ ...from(hits), aggs: undefined }));
      expect([found.length, new Set(found).size]).toEqual([128, 128]);
    });

    it("pages by search_after while tied products are being updated", async () => {
      const found = await pages({ query: clause(), sort: ["_score", "price"] }, async (hits) => {
        await rewrite(
          products.filter(({ id }) => id === hits.at(-1)._id || id === hits.at(-2)._id),
        );
        return after(hits);
      });
      expect(found.sort()).toEqual(cheapestFirst(closest(100)).sort());
    });

    it("pages a point in time, and does not see a closer product that came since", async () => {
      const id = await openPointInTime(shop.call, version, index);
      await rewrite([{ id: "late", embedding: vector }]);
      // OpenSearch adds no tiebreaker of its own.
      const sort = isOpenSearch(version) ? ["_score", "price"] : "_score";
      const found = await pages({ query: clause(), sort, pit: { id } }, after, "/_search");
      await ok(shop.call("DELETE", `/${index}/_doc/late?refresh`));
      expect(found.sort()).toEqual(cheapestFirst(closest(100)).sort());
    });

    it("widens the default k until collapse fills the first page", async () => {
      const body = { query: clause(), collapse: { field: "line" }, fields: ["line"] };
      const lines = async (rest) => {
        const { hits, total } = (await search({ ...body, ...rest })).body.hits;
        return [total.value, hits.map(({ fields }) => fields.line[0])];
      };
      expect(await lines({ size: 3, from: 3 })).toEqual([1000, [3, 4, 5]]);
      expect(await lines({ size: 8 })).toEqual([products.length, [0, 1, 2, 3, 4, 5, 6, 7]]);
      expect(await lines({ size: 8, query: clause({ k: 200 }) })).toEqual([200, [0, 1]]);
    });
  });

  it("stays within a small max_result_window", async () => {
    const limit = (max_result_window) =>
      ok(shop.direct("PUT", "/paging-1/_settings", { max_result_window }));
    const search = (body) => ok(shop.call("POST", "/paging-1/_search", body));
    await limit(1000);
    const collapsed = await search({ size: 8, query: clause(), collapse: { field: "line" } });
    await limit(100);
    const sorted = await search({ query: clause(), sort: "price" });
    await limit(null);
    expect([collapsed, sorted].map(({ body }) => body.hits.total.value)).toEqual([1000, 100]);
  });
});
