import { beforeAll, describe, expect, it } from "vitest";
import { VERSIONS } from "./support/engines.ts";
import { idsOf, ndjson, ok } from "./support/http.ts";
import { isOpenSearch, openPointInTime } from "./support/opensearch.ts";
import { useShop } from "./support/shop.ts";
import { cosine, load, nearest, randomVectors } from "./support/vectors.ts";

const random = randomVectors(7);
const products = Array.from({ length: 1500 }, (_, at) => ({
  id: `p${at}`,
  embedding: random.any(16),
  price: (at * 37) % 1500,
  tenth: at % 10,
  hundredth: at % 100,
  family: at % 300,
  title: at % 3 === 0 ? "red dress" : "blue shirt",
  sizes: [{ size: at % 2 === 0 ? "s" : "m" }],
}));
const vector = random.any(16);
const clause = (options = {}) => ({ lookalike: { vector, ...options } });
const expected = (k, keep = () => true) => nearest(products.filter(keep), vector, k);
const ids = (list) => list.map(({ id }) => id);
const blend = (...parts) =>
  vector.map((_, at) =>
    parts.reduce((sum, [weight, part]) => sum + (weight * part[at]) / Math.hypot(...part), 0),
  );
const liking = (like, unlike?) => ({ lookalike: { like, unlike } });
const many = liking(Array(30).fill({ id: "p1" }));
const third = { term: { tenth: 3 } };

describe.each(VERSIONS)("the clause over five shards on %s", (version) => {
  const shop = useShop(version);
  const search = (body, path = "/clause/_search") => shop.call("POST", path, body);
  const all = async (query, rest = {}) => idsOf(await ok(search({ size: 100, query, ...rest })));

  beforeAll(async () => {
    await ok(
      shop.direct("PUT", "/clause", {
        settings: { number_of_shards: 5 },
        mappings: { properties: { sizes: { type: "nested" } } },
        aliases: { "clause-third": { filter: third } },
      }),
    );
    await shop.profile("clause", { vector: { field: "embedding", dims: 16 } });
    await load(shop.call, "clause", products);
  });

  // `explain: false` changes nothing, but takes the search off the one-request path.
  describe.each([
    ["in one request", {}],
    ["in two requests", { explain: false }],
  ])("%s", (_, path) => {
    it("ranks as brute force does, and scores (1 + cosine) / 2 times the boost", async () => {
      const reply = await search({ size: 100, query: clause({ boost: 2 }), ...path });
      expect(idsOf(reply)).toEqual(ids(expected(100)));
      for (const { _score, _source } of reply.body.hits.hits) {
        expect(_score).toBeCloseTo(1 + cosine(_source.embedding, vector), 4);
      }
    });

    it("applies the filters around it before choosing neighbours", async () => {
      const nested = { nested: { path: "sizes", query: { match: { "sizes.size": "m" } } } };
      const inner = { bool: { must: clause(), must_not: { range: { price: { lt: 200 } } } } };
      expect(await all({ bool: { must: inner, filter: [third, nested] } }, path)).toEqual(
        ids(expected(100, ({ tenth, price }) => tenth === 3 && price >= 200)),
      );
      expect(await all(clause({ filter: { term: { hundredth: 7 } }, exact: true }), path)).toEqual(
        ids(expected(100, ({ hundredth }) => hundredth === 7)),
      );
    });

    it("applies an alias's filter first, and post_filter afterwards", async () => {
      const aliased = await search(
        { size: 100, query: clause(), ...path },
        "/clause-third/_search",
      );
      expect(idsOf(aliased)).toEqual(ids(expected(100, ({ tenth }) => tenth === 3)));
      expect(await all(clause(), { post_filter: third, ...path })).toEqual(
        ids(expected(100).filter(({ tenth }) => tenth === 3)),
      );
    });

    it("leaves the product named by id out", async () => {
      const like = products[5];
      expect(await all({ lookalike: { id: like.id } }, path)).toEqual(
        ids(nearest(products, like.embedding, 101).slice(1)),
      );
    });

    it("ranks by the weighted sum of its examples, and leaves their ids out", async () => {
      const [a, b, c] = products;
      const like = [{ id: a.id, weight: "3" }, { vector }];
      const unlike = [{ id: b.id, weight: 0.1 }, { id: c.id }];
      // An unlike with no weight has its share of half of the likes' 4.
      const sum = blend([3, a.embedding], [1, vector], [-0.1, b.embedding], [-1, c.embedding]);
      const reply = await search({ size: 100, query: { lookalike: { like, unlike } }, ...path });
      expect(idsOf(reply)).toEqual(ids(nearest(products.slice(3), sum, 100)));
      const [best] = reply.body.hits.hits;
      expect(best._score).toBeCloseTo((1 + cosine(best._source.embedding, sum)) / 2, 4);
      const everything = { size: 0, query: { lookalike: { like, unlike, k: 2000 } }, ...path };
      expect((await search(everything)).body.hits.total.value).toBe(products.length - 3);
    });

    it("judges min_similarity by the float cosine, whatever the boost", async () => {
      const ranked = expected(100);
      // int8 scores are off by far more than these margins.
      for (const place of [0, 5, 17, 30, 77]) {
        const edge = cosine(ranked[place].embedding, vector);
        const above = (margin) => all(clause({ min_similarity: edge + margin, boost: 0.3 }), path);
        expect(await above(0)).toEqual(ids(ranked.slice(0, place + 1)));
        expect(await above(2e-5)).toEqual(ids(ranked.slice(0, place)));
      }
      expect(await all(clause({ min_similarity: -1 }), path)).toEqual(ids(ranked));
      for (const { id, embedding } of products.slice(0, 5)) {
        expect(await all(clause({ vector: embedding, min_similarity: 1 }), path)).toEqual([id]);
      }
    });
  });

  it("counts k over all shards for totals, facets and sorting", async () => {
    const aggs = { tenths: { terms: { field: "tenth" } } };
    const reply = await search({
      size: 20,
      query: clause({ k: 40 }),
      sort: "price",
      aggs,
    });
    expect(reply.body.hits.total.value).toBe(40);
    expect(reply.body.aggregations.tenths.buckets.reduce((sum, b) => sum + b.doc_count, 0)).toBe(
      40,
    );
    expect(idsOf(reply)).toEqual(
      ids(
        expected(40)
          .sort((a, b) => a.price - b.price)
          .slice(0, 20),
      ),
    );
  });

  it("pages without repeating or skipping a hit", async () => {
    const pages = [];
    for (let from = 0; from < 120; from += 24) {
      pages.push(...(await all(clause(), { from, size: 24, sort: "price" })));
    }
    expect(pages).toEqual(ids(expected(100).sort((a, b) => a.price - b.price)));
  });

  it("takes k from size when that is larger, from the URL before the body", async () => {
    const reply = await search({ size: 5, query: clause() }, "/clause/_search?size=150");
    expect(idsOf(reply)).toEqual(ids(expected(150)));
    const collapsed = await search({ size: 100, query: clause(), collapse: { field: "family" } });
    expect(collapsed.body.hits.hits).toHaveLength(100);
  });

  it("chooses neighbours among a text query's matches, and adds the scores", async () => {
    const text = { match: { title: { query: "red", _name: "words" } } };
    const reply = await search({
      size: 100,
      query: { bool: { must: [text, clause({ _name: "photo" })] } },
      highlight: { fields: { title: {} } },
    });
    expect(idsOf(reply).sort()).toEqual(
      ids(expected(100, ({ title }) => title === "red dress")).sort(),
    );
    const [best] = reply.body.hits.hits;
    const alone = await search({
      query: { bool: { must: text, filter: { ids: { values: [best._id] } } } },
    });
    const similarity = (1 + cosine(best._source.embedding, vector)) / 2;
    expect(best._score).toBeCloseTo(alone.body.hits.max_score + similarity, 4);
    expect(best.matched_queries.sort()).toEqual(["photo", "words"]);
    expect(best.highlight.title).toEqual(["<em>red</em> dress"]);
  });

  it("matches either an optional text query or the photo, and adds what each gives", async () => {
    const text = { match: { title: "red" } };
    const scores = async (query) => {
      const { hits } = (await ok(search({ size: 600, _source: false, query }))).body.hits;
      return new Map(hits.map(({ _id, _score }) => [_id, _score]));
    };
    const photo = clause({ k: 50, boost: 4 });
    const [words, looks] = [await scores(text), await scores(photo)];
    const both = await scores({ bool: { should: [text, photo] } });
    expect(new Set(both.keys())).toEqual(new Set([...words.keys(), ...looks.keys()]));
    for (const [id, score] of both) {
      expect(score).toBeCloseTo((words.get(id) ?? 0) + (looks.get(id) ?? 0), 4);
    }
  });

  it("takes examples and min_similarity through an alias, in a count and a multi-search", async () => {
    const like = [{ id: "p3" }, { id: "p13" }];
    const sum = blend([1, products[3].embedding], [1, products[13].embedding]);
    const close = products.filter(
      ({ tenth, embedding }, at) => tenth === 3 && at > 13 && cosine(embedding, sum) >= 0.3,
    );
    const query = { lookalike: { like, min_similarity: 0.3 } };
    expect((await search({ query }, "/clause-third/_count")).body.count).toBe(close.length);
    const hidden = { lookalike: { like, unlike: { id: "p4" } } };
    const body = ndjson({}, { size: 100, query }, {}, { query: hidden });
    const [found, failed] = (await search(body, "/clause-third/_msearch")).body.responses;
    expect(idsOf({ body: found })).toEqual(ids(nearest(close, sum, 100)));
    expect(failed.error.reason).toMatch(/\[unlike.0\] no document has the id \[p4\]/);
  });

  it("lifts nothing across must_not, and never another clause", async () => {
    const count = async (query) => (await ok(search({ query }, "/clause/_count"))).body.count;
    const among = expected(100).filter(({ tenth }) => tenth === 3).length;
    expect(await count({ bool: { filter: third, must_not: clause() } })).toBe(150 - among);
    const other = products[9].embedding;
    const shared = expected(400).filter((product) =>
      nearest(products, other, 400).includes(product),
    );
    const both = [clause({ k: 400 }), clause({ vector: other, k: 400 })];
    expect(await count({ bool: { must: both } })).toBe(shared.length);
    expect(await count({ bool: { filter: [third, clause({ k: 30 })] } })).toBe(30);
  });

  it("lifts a required choice and odd spellings, and keeps a filter's inner hits", async () => {
    const either = { should: [third, { term: { hundredth: 7 } }], minimum_should_match: 1 };
    expect(await all({ bool: { must: clause(), ...either } })).toEqual(
      ids(expected(100, ({ tenth, hundredth }) => tenth === 3 || hundredth === 7)),
    );
    expect(await all({ bool: { must: clause(), filter: null, mustNot: third } })).toEqual(
      ids(expected(100, ({ tenth }) => tenth !== 3)),
    );
    const nested = { path: "sizes", query: { match: { "sizes.size": "m" } }, inner_hits: {} };
    const { hits } = (await search({ query: { bool: { must: clause(), filter: { nested } } } }))
      .body;
    expect(hits.hits[0].inner_hits.sizes.hits.total.value).toBe(1);
  });

  it("boosts without filtering when it is optional", async () => {
    const reply = await search({ query: { bool: { filter: third, should: clause({ k: 5 }) } } });
    expect(reply.body.hits.total.value).toBe(150);
    expect(idsOf(reply).slice(0, 5)).toEqual(ids(expected(5, ({ tenth }) => tenth === 3)));
  });

  it("stands in compound queries, wrappers, aggregations and rescorers", async () => {
    const top = ids(expected(100));
    expect(await all({ function_score: { query: clause(), weight: 3 } })).toEqual(top);
    expect(await all({ dis_max: { queries: [clause()] } })).toEqual(top);
    const wrapped = { wrapper: { query: btoa(JSON.stringify(clause(), null, 2)) } };
    expect(await all({ bool: { must: wrapped, filter: third } })).toEqual(
      ids(expected(100, ({ tenth }) => tenth === 3)),
    );
    const aggs = { lookalike: { filter: clause({ k: 7 }) } };
    expect((await search({ size: 0, aggs })).body.aggregations.lookalike.doc_count).toBe(7);
    const rescore = { window_size: 1500, query: { rescore_query: clause() } };
    expect(await all({ match_all: {} }, { rescore })).toEqual(top);
  });

  it("works in a GET's body, in the URL, with runtime fields, a point in time and a scroll", async () => {
    const body = { query: clause({ k: "3" }) };
    const top = ids(expected(3));
    expect(idsOf(await shop.call("GET", "/clause/_search", body))).toEqual(top);
    const source = new URLSearchParams({
      source: JSON.stringify(body),
      source_content_type: "application/json",
    });
    expect(idsOf(await shop.call("GET", `/clause/_search?${source}`))).toEqual(top);
    const whole = { type: "keyword", script: { source: "emit(params._source.title)" } };
    const [field, runtime] = isOpenSearch(version)
      ? ["whole", { derived: { whole } }]
      : ["title", { runtime_mappings: { title: { type: "keyword" } }, explain: false }];
    expect(await all(clause({ filter: { term: { [field]: "red dress" } } }), runtime)).toEqual(
      ids(expected(100, ({ title }) => title === "red dress")),
    );
    const id = await openPointInTime(shop.call, version, "clause");
    expect(idsOf(await search({ ...body, pit: { id } }, "/_search"))).toEqual(top);
    const first = await search({ ...body, size: 2 }, "/clause/_search?scroll=1m");
    const second = await search({ scroll_id: first.body._scroll_id }, "/_search/scroll");
    expect([...idsOf(first), ...idsOf(second)]).toEqual(top);
    expect(second.text).not.toContain("private");
  });

  it("fails only the bad searches of a multi-search", async () => {
    const body = ndjson(
      // OpenSearch skips a blank first line.
      isOpenSearch(version) ? {} : "",
      { size: 3, query: clause() },
      { index: "clause" },
      { query: clause({ vector: [1] }) },
      { index: ["clause-third"] },
      { size: 3, query: { bool: { must: clause(), should: { match_none: {} } } } },
      {},
      { query: clause({ filter: { nonsense: {} } }), explain: false },
      {},
      { size: 0, query: third },
    );
    const { responses } = (await search(body, "/clause/_msearch")).body;
    expect(responses.map(({ status }) => status)).toEqual([200, 400, 200, 400, 200]);
    expect(idsOf({ body: responses[0] })).toEqual(ids(expected(3)));
    expect(responses[1].error.reason).toMatch(/has 1 dimensions.*16/);
    expect(idsOf({ body: responses[2] })).toEqual(ids(expected(3, ({ tenth }) => tenth === 3)));
    expect(responses[4].hits.total.value).toBe(150);
  });

  it.each([
    [clause({ colour: "red" }), 400, /does not support \[colour\]/],
    [clause({ vector: [1, 2] }), 400, /has 2 dimensions, but the profile's vectors have 16/],
    [clause({ id: "p1" }), 400, /exactly one of .* but has \[id\] and \[vector\]/],
    [clause({ k: 0 }), 400, /\[k\] must be a whole number from 1 to 10000/],
    [clause({ profile: "other" }), 400, /no profile named \[other\]/],
    [clause({ filter: clause() }), 400, /its own \[filter\]/],
    [{ lookalike: "p1" }, 400, /must be an object/],
    [{ lookalike: { id: "absent" } }, 404, /no document has the id \[absent\]/],
    [liking([{ id: "p1" }], [{ id: "p1", weight: 1 }]), 400, /cancel each other out/],
    [liking([{ vector }, { vector: [1] }]), 400, /\[like.1\] \[vector\] has 1 dimensions/],
    [liking([{ url: "a.jpg" }]), 400, /\[like.0\] .* brings its own vectors/],
    [{ bool: { should: [many, many] } }, 400, /at most 50 examples in one search, but has 60/],
    [{ nested: { path: "sizes", query: clause() } }, 400, /inside a nested/],
    [{ ...clause(), ...third }, 400, /combine them in a bool/],
  ])("explains bad input %#", async (query, status, reason) => {
    const cause = {
      type: expect.stringMatching(/^lookalike_/),
      reason: expect.stringMatching(reason),
    };
    const reply = await search({ query });
    expect([reply.status, reply.body]).toEqual([
      status,
      { error: { ...cause, root_cause: [cause] }, status },
    ]);
  });

  it("says when an index has no profile", async () => {
    await ok(shop.direct("PUT", "/clause-plain/_doc/1?refresh", { lookalike: "a field" }));
    const reply = await search({ query: clause() }, "/clause-plain/_search");
    expect(reply.body.error.reason).toMatch(/no profile covers \[clause-plain\]/);
    const ordinary = await search(
      { query: { match: { lookalike: "field" } } },
      "/clause-plain/_search",
    );
    expect(idsOf(ordinary)).toEqual(["1"]);
  });
});
