import { deflateSync } from "node:zlib";
import { beforeAll, describe, expect, it } from "vitest";
import { VERSIONS } from "../integration/support/engines.ts";
import { idsOf, ndjson, ok } from "../integration/support/http.ts";
import { isOpenSearch } from "../integration/support/opensearch.ts";
import { useShop } from "../integration/support/shop.ts";
import { clause, closest, ownVectors, products, refusal, stock } from "./shelf.ts";

const query = clause;
const base64 = (value) => Buffer.from(JSON.stringify(value)).toString("base64");
const inUrl = (text, type = "application/json") =>
  new URLSearchParams({ source: text, source_content_type: type });
const far = products.find(({ id }) => !closest.includes(id)).id;
const thisYear = encodeURIComponent("<ends-{now/y{yyyy}}>");

describe.each(VERSIONS)("the clause and the reads on %s", (version) => {
  const shop = useShop(version);
  const post = (path, body, headers) => shop.call("POST", path, body, headers);
  const onElasticsearch = it.skipIf(isOpenSearch(version));
  // Elasticsearch's Maven build has no scripts, reindex or templates.
  const withModules = it.runIf(isOpenSearch(version));

  beforeAll(async () => {
    await shop.profile("ends", { indices: ["ends", "ends-*"], ...ownVectors });
    await stock(shop, "ends", { mappings: { properties: { sizes: { type: "nested" } } } });
    await stock(shop, thisYear);
  });

  describe("finds its index", () => {
    it.each([
      "ends/_search/",
      "ends%2Cends/_search",
      "ends*,-ends-*/_search",
      `${thisYear}/_search`,
    ])("in /%s", async (path) =>
      expect(idsOf(await ok(post(`/${path}`, { query })))).toEqual(closest),
    );

    it.each(["/_search", "/_all/_search", "//_search"])("in %s", async (path) => {
      const lookalike = {
        ...clause.lookalike,
        profile: "ends",
        filter: { term: { _index: "ends" } },
      };
      expect(idsOf(await ok(post(path, { query: { lookalike } })))).toEqual(closest);
    });

    it("in the parameter index, unless the path names one", async () => {
      // With two profiles, a search of every index could not tell which is meant.
      await shop.profile("other-ends", ownVectors);
      await stock(shop, "other-ends");
      for (const path of ["/_search?index=ends", "/ends/_search?index=ends-*"])
        expect(idsOf(await ok(post(path, { query })))).toEqual(closest);
      const { body } = await ok(post("/_msearch?index=ends", ndjson({}, { query })));
      expect(idsOf({ body: body.responses[0] })).toEqual(closest);
      await ok(shop.admin("DELETE", "/_lookalike/profiles/other-ends"));
    });

    it("but not in another cluster", async () => {
      expect(refusal(await post("/far:ends/_search", { query }))).toMatch(/^400 .*far:ends/);
    });
  });

  describe("works", () => {
    it("in _explain, without showing private fields", async () => {
      const explain = (id) => ok(post(`/ends/_explain/${id}?_source=true`, { query }));
      const [near, other] = [await explain(closest[4]), await explain(far)];
      expect([near.body.matched, other.body.matched]).toEqual([true, false]);
      expect(near.body.get._source.lookalike).toEqual({ state: "ready" });
    });

    it("in _validate/query", async () => {
      expect((await post("/ends/_validate/query", { query })).body.valid).toBe(true);
      const wrong = await post("/ends/_validate/query", { query: { lookalike: {} } });
      expect(refusal(wrong)).toMatch(/^400 lookalike_invalid_clause/);
    });

    it("in a deflated body, and beside a comment and a byte-order mark", async () => {
      const text = `\ufeff{/* near */ "query": ${JSON.stringify(query)}}`;
      const reply = post("/ends/_search", deflateSync(text), { "content-encoding": "deflate" });
      expect(idsOf(await ok(reply))).toEqual(closest);
    });

    it("in the URL of a count and of a multi-search", async () => {
      const count = await ok(shop.call("GET", `/ends/_count?${inUrl(JSON.stringify({ query }))}`));
      expect(count.body.count).toBe(5);
      const lines = inUrl(ndjson("", { query }, {}, { query }), "application/x-ndjson");
      // On OpenSearch a blank first line is no header.
      if (isOpenSearch(version)) lines.set("source", lines.get("source").replace("\n", "\n\n"));
      const { body } = await ok(shop.call("GET", `/ends/_msearch?${lines}`));
      expect(body.responses.map((each) => idsOf({ body: each }))).toEqual([closest, closest]);
    });

    onElasticsearch("with versioned media types, also when the body came in the URL", async () => {
      const type = `application/vnd.elasticsearch+json; compatible-with=${version[0]}`;
      const replies = [
        await post("/ends/_search", { query }, { accept: type, "content-type": type }),
        await shop.call("GET", `/ends/_search?${inUrl(JSON.stringify({ query }))}`, undefined, {
          accept: type,
        }),
      ];
      for (const reply of replies) {
        expect(idsOf(await ok(reply))).toEqual(closest);
        expect(reply.headers["content-type"]).toMatch(/vnd.elasticsearch/);
        expect(reply.headers["x-elastic-product"]).toBe("Elasticsearch");
        expect(reply.text).not.toContain("private_v1");
      }
    });

    it("unless q replaces it, as q does any query", async () => {
      const { body } = await ok(post("/ends/_search?q=title:red;size=0", { query }));
      expect([body.hits.total.value, body.hits.hits]).toEqual([20, []]);
    });

    it("beside a sort value that no double holds", async () => {
      const sort = '[{"absent":{"unmapped_type":"long","order":"asc"}},"price"]';
      const text = `{"query":${JSON.stringify(query)},"sort":${sort},"search_after":[9223372036854775807,-1]}`;
      const reply = await ok(post("/ends/_search", text));
      expect(idsOf(reply).sort()).toEqual(closest.toSorted());
      expect(reply.text).toContain('"sort":[9223372036854775807,');
    });

    it("in the highlighter of top hits and of collapsed hits", async () => {
      const highlight_query = { bool: { must: { match: { title: "red blue" } }, filter: query } };
      const highlight = { fields: { title: { highlight_query } } };
      const { body } = await ok(
        post("/ends/_search", {
          query: { ids: { values: [closest[0]] } },
          collapse: { field: "price", inner_hits: { name: "same", highlight } },
          aggs: { top: { top_hits: { highlight } } },
        }),
      );
      expect(body.aggregations.top.hits.hits[0].highlight.title[0]).toContain("<em>");
      expect(body.hits.hits[0].inner_hits.same.hits.hits[0].highlight.title[0]).toContain("<em>");
    });

    onElasticsearch("in a retriever and in the filter of a knn section", async () => {
      const retrieved = await ok(post("/ends/_search", { retriever: { standard: { query } } }));
      expect(idsOf(retrieved)).toEqual(closest);
      const properties = { v: { type: "dense_vector", dims: 1, similarity: "l2_norm" } };
      await ok(shop.call("PUT", "/ends/_mapping", { properties }));
      for (const id of [far, closest[2]])
        await ok(post(`/ends/_update/${id}?refresh`, { doc: { v: [1] } }));
      const knn = { field: "v", query_vector: [1], k: 5, filter: query };
      expect(idsOf(await ok(post("/ends/_search", { knn })))).toEqual([closest[2]]);
    });

    onElasticsearch("in sub_searches", async () => {
      const reply = await ok(post("/ends/_search", { sub_searches: [{ query }] }));
      expect(idsOf(reply)).toEqual(closest);
    });

    onElasticsearch("in an async search, whose later reply has no private fields", async (test) => {
      const path = "/ends/_async_search?keep_on_completion=true&wait_for_completion_timeout=60s";
      const probe = await shop.direct("POST", path, {});
      if (probe.status !== 200) {
        // Without the module, the cluster's own complaint shows that the request went through.
        const reply = await post(path, { query });
        expect([reply.status, reply.headers["lookalike-plan"]]).toEqual([probe.status, "scan"]);
        return test.skip("this build has no async search");
      }
      const { id } = (await ok(post(path, { query }))).body;
      const later = await ok(shop.call("GET", `/_async_search/${id}`));
      expect(idsOf({ body: later.body.response })).toEqual(closest);
      expect(later.text).not.toContain("private_v1");
    });

    it("but not in a _delete_by_query that leaves its reach to the default", async () => {
      const { vector } = clause.lookalike;
      const deleting = async (query) =>
        (await post("/ends/_delete_by_query?refresh", { query })).body.error.reason;
      expect(await deleting({ lookalike: { vector } })).toContain("needs [k] or [min_similarity]");
      const must_not = { lookalike: { vector, min_similarity: 0 } };
      expect(await deleting({ bool: { must_not } })).toContain("needs [k] in a delete");
    });

    withModules("in _update_by_query and _delete_by_query", async () => {
      await stock(shop, "ends-changed");
      const script = { source: "ctx._source.price = -1" };
      await ok(post("/ends-changed/_update_by_query?refresh", { query, script }));
      const changed = await shop.call("GET", "/ends-changed/_search?q=price:%22-1%22");
      expect(idsOf(changed).sort()).toEqual(closest.toSorted());
      await ok(post("/ends-changed/_delete_by_query?refresh&slices=2", { query }));
      expect(await shop.count("ends-changed", "price:>=0")).toBe(35);
      expect(await shop.count("ends-changed", "*")).toBe(35);
    });

    withModules("in the source of a reindex", async () => {
      const source = { index: ["ends"], size: 2, query, _source: ["title"] };
      await ok(post("/_reindex?refresh", { source, dest: { index: "copy-of-ends" } }));
      const copied = await shop.direct("GET", "/copy-of-ends/_search");
      expect(idsOf(copied).sort()).toEqual(closest.toSorted());
    });

    withModules("in each request of _rank_eval", async () => {
      const ratings = [{ _index: "ends", _id: closest[1], rating: 1 }];
      const requests = ["a", "b"].map((id) => ({ id, request: { query }, ratings }));
      const metric = { mean_reciprocal_rank: {} };
      expect((await ok(post("/ends/_rank_eval", { requests, metric }))).body.metric_score).toBe(
        0.5,
      );
    });
  });

  describe("is refused with the reason", () => {
    const aliases = { "ends-near": { filter: { bool: { filter: [query] } } } };
    const template = '{"query": {"lookalike": {"id": "{{id}}", "k": {{k}} }}}';

    it.each([
      ["PUT /ends/_alias/ends-near", { filter: query }],
      ["PUT /ends/_alias/ends-near", { filter: { wrapper: { query: base64(query) } } }],
      ["POST /_aliases", { actions: [{ add: { index: "ends", alias: "e", filter: query } }] }],
      ["PUT /ends-new", { aliases }],
      ["POST /ends/_clone/ends-new", { aliases }],
      ["POST /ends-alias/_rollover", { aliases }],
      ["PUT /_template/ends", { index_patterns: ["ends-new"], aliases }],
      ["PUT /_index_template/ends", { index_patterns: ["ends-new"], template: { aliases } }],
      ["PUT /_component_template/ends", { template: { aliases } }],
      ["PUT /_scripts/ends", { script: { lang: "mustache", source: { query } } }],
      ["PUT /_scripts/ends", { script: { lang: "mustache", source: template } }],
      ["PUT /_security/role/ends", { indices: [{ names: "ends", query: JSON.stringify(query) }] }],
      ["PUT /_enrich/policy/ends", { match: { indices: "ends", query } }],
      ["PUT /_watcher/watch/ends", { input: { search: { request: { body: { query } } } } }],
      ["PUT /_transform/ends", { source: { index: "ends", query } }],
    ])("where %s would store it", async (line, body) => {
      const reply = await shop.call(...line.split(" "), body);
      expect(refusal(reply)).toMatch(/^400 lookalike_invalid_clause .*cannot be stored/);
    });

    it.each([
      ["/ends/_search/template", { source: template, params: { id: "p1", k: 3 } }],
      ["/ends/_search/template", { id: "any", params: { q: query } }],
      ["/_msearch/template", ndjson({ index: "ends" }, { source: { query } })],
      ["/_render/template", { source: { query } }],
      ["/ends/_field_caps?fields=*", { index_filter: query }],
      ["/ends/_terms_enum", { field: "title", index_filter: query }],
      ["/ends/_pit?keep_alive=1m", { index_filter: query }],
      ["/ends/_knn_search", { knn: { field: "v", query_vector: [1], k: 1 }, filter: query }],
      ["/ends/_mvt/place/0/0/0", { query }],
      ["/ends/_eql/search", { query: "any where true", filter: query }],
      ["/_query", { query: "from ends", filter: query }],
      ["/_sql", { query: "select 1", filter: query }],
    ])("in %s", async (path, body) => {
      expect(refusal(await post(path, body))).toMatch(/^400 .*is not supported by this endpoint/);
    });

    it("in a nested sort, and in a reindex from another cluster", async () => {
      const sort = { "sizes.n": { nested: { path: "sizes", filter: query } } };
      expect(refusal(await post("/ends/_search", { sort }))).toMatch(/^400 .*inside a nested/);
      const source = { remote: { host: shop.upstream }, index: "ends", query };
      const reply = await post("/_reindex", { source, dest: { index: "ends-new" } });
      expect(refusal(reply)).toMatch(/^400 .*\[remote\]/);
    });

    it("in a multi-search whose reply is YAML, where no error could be put in", async () => {
      const lines = ndjson({}, { query: { lookalike: {} } });
      expect(refusal(await post("/ends/_msearch?format=yaml", lines))).toMatch(/^400 lookalike/);
    });

    it("by the cluster, in a YAML body", async () => {
      const yaml = { "content-type": "application/yaml", accept: "application/json" };
      const reply = await post("/ends/_search", "query:\n  lookalike:\n    id: p1\n", yaml);
      expect(refusal(reply)).toMatch(/^400 .*unknown query \[lookalike\]/);
    });

    withModules("by the cluster, in a percolator", async () => {
      const mappings = { properties: { query: { type: "percolator" } } };
      await ok(shop.call("PUT", "/ends-alerts", { mappings }));
      const reply = await shop.call("PUT", "/ends-alerts/_doc/1", { query });
      expect([reply.status, reply.text]).toEqual([400, expect.stringMatching(/unknown query/)]);
    });

    it("but a field, an aggregation or an alias may share its name", async () => {
      const field = { lookalike: { properties: { url: { type: "keyword" } } } };
      const filter = { term: { lookalike: { value: "x" } } };
      const mappings = { properties: { query: { properties: field } } };
      await ok(shop.call("PUT", "/namesake", { mappings, aliases: { lookalike: { filter } } }));
      const aggs = { lookalike: { filter } };
      const reply = await ok(post("/namesake/_search", { query: filter, aggs, sort: "_doc" }));
      expect(reply.body.aggregations.lookalike.doc_count).toBe(0);
      expect(reply.headers["lookalike-plan"]).toBeUndefined();
    });
  });

  describe("leaves a reply as it is but for the private fields", () => {
    it.each([
      { _source: false },
      { stored_fields: "_none_", sort: "price" },
      { stored_fields: ["title"] },
      { _source: { excludes: ["lookalike", "title"] } },
    ])("and adds no filter to %j", async (body) => {
      const path = "/ends/_search?filter_path=hits";
      expect((await ok(post(path, body))).text).toBe((await shop.direct("POST", path, body)).text);
    });

    it("in a scroll's later pages", async () => {
      const { _scroll_id } = (await ok(post("/ends/_search?scroll=1m", { size: 1 }))).body;
      const page = await ok(post("/_search/scroll", { scroll_id: _scroll_id }));
      expect(page.body.hits.hits[0]._source.lookalike).toEqual({ state: "ready" });
    });

    withModules("in a template's hits", async () => {
      const reply = await ok(post("/ends/_search/template", { source: '{"size": 1}' }));
      expect(reply.body.hits.hits[0]._source.lookalike).toEqual({ state: "ready" });
    });

    it("in fields and highlights", async () => {
      const ready = { term: { "lookalike.state": "ready" } };
      const body = { query: ready, fields: ["*lookalike*"], highlight: { fields: { "*": {} } } };
      const [{ fields, highlight }] = (await ok(post("/ends/_search", body))).body.hits.hits;
      expect(fields).toEqual({ "lookalike.state": ["ready"] });
      expect(Object.keys(highlight)).toEqual(["lookalike.state"]);
    });

    it.each(["_termvectors/p1?", "_mtermvectors?ids=p1&"])("in /%s", async (endpoint) => {
      const path = `/ends/${endpoint}fields=*&filter_path=term_vectors,docs.term_vectors`;
      const termsOf = ({ body }) => (body.docs?.[0] ?? body).term_vectors;
      const all = termsOf(await ok(shop.direct("GET", path)));
      const { "_lookalike.lookalike.state": hidden, ...shown } = all;
      expect(Object.keys(shown)).toEqual(expect.arrayContaining(["title", "lookalike.state"]));
      expect(hidden === undefined).toBe(isOpenSearch(version));
      expect(termsOf(await ok(shop.call("GET", path)))).toEqual(shown);
    });

    it.each([
      "/ends/_mapping",
      "/ends/_field_caps?fields=*",
      "/ends/_doc/p1?format=yaml",
      "/ends/_doc/p1?format=cbor",
      "/ends/_doc/p1?format=smile",
    ])("which stay in %s", async (path) => {
      const { bytes } = await ok(shop.call("GET", path));
      expect(bytes).toEqual((await shop.direct("GET", path)).bytes);
      expect(bytes.includes("private_v1")).toBe(true);
    });
  });

  it("keeps the status out of a shop's catch-all field", async () => {
    const strings = { match_mapping_type: "string", mapping: { type: "text", copy_to: "all" } };
    const mappings = { dynamic_templates: [{ strings }], properties: { all: { type: "text" } } };
    await stock(shop, "ends-catch-all", { mappings });
    expect(await shop.count("ends-catch-all", "all:red")).toBe(20);
    expect(await shop.count("ends-catch-all", "all:ready")).toBe(0);
  });

  it("keeps the status out of a more_like_this that has fields, or the default frequency", async () => {
    const count = async (options) => {
      const more_like_this = { like: { _id: "p0" }, ...options };
      return (await ok(post("/ends/_count", { query: { more_like_this } }))).body.count;
    };
    expect(await count({})).toBe(0);
    expect(await count({ min_term_freq: 1, fields: ["title"] })).toBe(19);
  });

  it("shows the status to a more_like_this with no fields and the least frequency", async () => {
    const more_like_this = { like: { _id: "p0" }, min_term_freq: 1 };
    const { body } = await ok(post("/ends/_count", { query: { more_like_this } }));
    expect(body.count).toBe(products.length - 1);
  });

  it.runIf(isOpenSearch(version))(
    "shows it to a search over all fields, until the index names its own",
    async () => {
      await stock(shop, "ends-default");
      expect(await shop.count("ends-default", "ready")).toBe(products.length);
      await ok(
        shop.call("PUT", "/ends-default/_settings", { "index.query.default_field": "title" }),
      );
      // The cluster's cache of counts outlives a change of settings.
      await ok(shop.call("POST", "/ends-default/_cache/clear"));
      expect(await shop.count("ends-default", "ready")).toBe(0);
      expect(await shop.count("ends-default", "lookalike.state:ready")).toBe(products.length);
    },
  );

  onElasticsearch("keeps the status out of a search over all fields", async () => {
    await ok(shop.call("PUT", "/ends-words/_doc/1?refresh", { embedding: products[0].embedding }));
    await ok(shop.call("PUT", "/ends-words/_doc/2?refresh", { embedding: "wrong", text: "ready" }));
    const found = async (query) => idsOf(await ok(post("/ends-words/_search", { query })));
    const { error } = (await shop.call("GET", "/ends-words/_source/2")).body.lookalike;
    for (const kind of ["query_string", "simple_query_string", "multi_match"]) {
      expect(await found({ [kind]: { query: "ready" } })).toEqual(["2"]);
      expect(await found({ [kind]: { query: "failed", fields: ["*"] } })).toEqual([]);
    }
    expect(await found({ multi_match: { query: error } })).toEqual([]);
    const highlighted = await post("/ends-words/_search?q=ready+failed", {
      highlight: { fields: { "*": {} } },
    });
    expect(Object.keys(highlighted.body.hits.hits[0].highlight)).not.toContain("lookalike.state");

    expect(await found({ term: { "lookalike.error": error } })).toEqual(["2"]);
    expect(await found({ exists: { field: "lookalike.error" } })).toEqual(["2"]);
    expect(await found({ query_string: { query: "lookalike.state:ready" } })).toEqual(["1"]);
    const aggs = { states: { terms: { field: "lookalike.state" } } };
    const { buckets } = (await post("/ends-words/_search", { aggs })).body.aggregations.states;
    expect(buckets.map(({ key }) => key)).toEqual(["failed", "ready"]);
  });
});
