import { describe, expect, it } from "vitest";
import { VERSIONS } from "./support/engines.ts";
import { idsOf, ndjson, ok } from "./support/http.ts";
import { isOpenSearch } from "./support/opensearch.ts";
import { useShop } from "./support/shop.ts";

describe.each(VERSIONS)("profiles on %s", (version) => {
  const shop = useShop(version);
  const product = (n) => ({ image: shop.images.url(n) });
  const byPhoto = (index, n) =>
    shop.call("POST", `/${index}/_search`, { query: { lookalike: { url: shop.images.url(n) } } });
  const mappingOf = async (index) =>
    Object.values((await shop.direct("GET", `/${index}/_mapping`)).body)[0].mappings.properties;
  const putProfile = (name, body) => shop.admin("PUT", `/_lookalike/profiles/${name}`, body);

  it("needs the admin token for profiles, jobs and uploads, but not for health", async () => {
    for (const path of ["profiles", "profiles/x", "jobs", "jobs/x/cancel", "images"]) {
      const reply = await shop.call(
        "POST",
        `/_lookalike/${path}`,
        {},
        { authorization: "Bearer no" },
      );
      expect([path, reply.status, reply.body.error.type]).toEqual([
        path,
        401,
        "lookalike_unauthorized",
      ]);
    }
    expect((await shop.call("GET", "/_lookalike/health")).body.status).toBe("ok");
    const { paths } = (await shop.call("GET", "/_lookalike/openapi.json")).body;
    expect(Object.keys(paths)).toEqual(
      expect.arrayContaining(["/_lookalike/profiles/{name}", "/{index}/_lookalike/analyze"]),
    );
  });

  it("names what is wrong with a profile", async () => {
    const cases = [
      [{ indices: ["a"] }, /either images or vector/],
      [{ indices: ["a"], images: ["i"], imgs: [] }, /imgs/],
      [{ indices: ["Upper"], images: ["i"] }, /\[indices.0\].*lower case/],
      [{ indices: ["a"], images: ["i"], url_template: "https://{value}" }, /\[url_template\]/],
      ["{not json", /JSON/],
    ];
    for (const [body, reason] of cases) {
      const reply = await putProfile("wrong", body);
      expect([reply.status, reply.body.error.reason]).toEqual([400, expect.stringMatching(reason)]);
    }
  });

  it("maps an index that a write creates, under its template, and again once it is recreated", async () => {
    const template = {
      mappings: { dynamic: "strict", properties: { image: { type: "keyword" } } },
    };
    await ok(
      shop.direct("PUT", "/_index_template/later", { index_patterns: ["later_*"], template }),
    );
    await shop.profile("later", { indices: ["later_*"], images: ["image"] });
    for (const round of [0, 1]) {
      await ok(shop.call("PUT", "/later_1/_doc/1?refresh", product(round)));
      expect(await shop.count("later_1", "lookalike.state:ready")).toBe(1);
      expect((await shop.direct("GET", "/later_1/_count")).body.count).toBe(1);
      expect(idsOf(await byPhoto("later_*", round))).toEqual(["1"]);
      await ok(shop.direct("DELETE", "/later_1"));
    }
    const dated = await ok(
      shop.call(
        "PUT",
        `/${encodeURIComponent("<later_{now/y{yyyy}}>")}/_doc/1?refresh`,
        product(0),
      ),
    );
    expect(idsOf(await byPhoto(dated.body._index, 0))).toEqual(["1"]);
  });

  it("creates no index that the cluster would not have", async () => {
    await shop.profile("never", { images: ["image"] });
    const reply = await shop.call("PUT", "/never/_doc/1?require_alias=true", product(0));
    expect(reply.body.error.type).toBe("index_not_found_exception");
    expect((await shop.direct("HEAD", "/never")).status).toBe(404);
    expect((await byPhoto("never", 0)).body.error.type).toBe("index_not_found_exception");
  });

  it("covers an alias's index under either name, and follows a swap", async () => {
    await shop.profile("front", { images: ["image"] });
    await ok(shop.direct("PUT", "/store-a", { aliases: { front: {}, "other-door": {} } }));
    await ok(shop.call("PUT", "/front/_doc/by-alias", product(0)));
    await ok(shop.call("PUT", "/store-a/_doc/by-index", product(1)));
    await ok(shop.call("PUT", "/other-door/_doc/by-other?refresh", product(2)));
    expect(idsOf(await byPhoto("front", 1))).toEqual([
      "by-index",
      expect.any(String),
      expect.any(String),
    ]);

    await ok(shop.call("PUT", "/store-b"));
    const add = { index: "store-b", alias: "front", is_write_index: true };
    await ok(shop.call("POST", "/_aliases", { actions: [{ add }] }));
    await ok(shop.call("PUT", "/front/_doc/by-index?refresh", product(3)));
    const { hits } = (
      await shop.call("POST", "/front/_search", {
        query: { constant_score: { filter: { lookalike: { url: shop.images.url(3), k: 1 } } } },
      })
    ).body.hits;
    expect(hits.map(({ _index, _id }) => [_index, _id])).toEqual([["store-b", "by-index"]]);
    await ok(shop.call("DELETE", "/store-a/_alias/front"));
    expect((await shop.call("GET", "/store-a/_doc/by-alias")).text).not.toContain("private");
  });

  it("covers a data stream", async () => {
    await ok(
      shop.direct("PUT", "/_index_template/feed", { index_patterns: ["feed"], data_stream: {} }),
    );
    await shop.profile("feed", { images: ["image"] });
    const body = ndjson({ create: { _id: "1" } }, { "@timestamp": "2027-01-01", ...product(0) });
    await ok(shop.call("POST", "/feed/_bulk?refresh", body));
    expect(idsOf(await byPhoto("feed", 0))).toEqual(["1"]);
  });

  it("fills a URL template from a path or a key", async () => {
    await ok(
      shop.direct("PUT", "/keys", { mappings: { properties: { key: { type: "keyword" } } } }),
    );
    await shop.profile("keys", {
      images: ["key"],
      url_template: `http://${shop.images.host}/cdn/{value}.jpg`,
    });
    const lines = [
      { index: { _id: "number" } },
      { key: 1 },
      { index: { _id: "path" } },
      { key: "/a b/2" },
    ];
    await ok(shop.call("POST", "/keys/_bulk?refresh", ndjson(...lines)));
    expect(idsOf(await byPhoto("keys", 2))).toEqual(["path", "number"]);
    expect(shop.images.fetched).toEqual(expect.arrayContaining(["/cdn/1.jpg", "/cdn/a%20b/2.jpg"]));
  });

  it("takes a shop's own vectors, builds no graph for them, and survives bad ones", async () => {
    await shop.profile("own", { vector: { field: "ml.embedding", dims: 128 } });
    const vector = (at) => Array.from({ length: 128 }, (_, n) => (n === at ? 7.5 : 0.5));
    const values = {
      a: vector(0),
      b: vector(1),
      short: [1, 2],
      zero: Array(128).fill(0),
      text: "x",
    };
    const lines = Object.entries(values).flatMap(([_id, embedding]) => [
      { index: { _id } },
      { ml: { embedding } },
    ]);
    await ok(shop.call("POST", "/own/_bulk?refresh", ndjson(...lines)));
    expect((await mappingOf("own")).ml.properties.embedding).toEqual({
      type: "object",
      enabled: false,
    });
    const search = (lookalike) => shop.call("POST", "/own/_search", { query: { lookalike } });
    const found = await search({ vector: vector(1) });
    expect(idsOf(found)).toEqual(["b", "a"]);
    expect(found.body.hits.hits[0]._source).toEqual({
      ml: { embedding: vector(1) },
      lookalike: { state: "ready" },
    });
    const errorOf = async (id) =>
      (await shop.call("GET", `/own/_source/${id}`)).body.lookalike.error;
    expect(await errorOf("short")).toMatch(/has 2 dimensions.*128/);
    expect(await errorOf("zero")).toMatch(/all zeros/);
    expect(await errorOf("text")).toMatch(/array of 128/);
    expect((await search({ url: shop.images.url(0) })).body.error.reason).toMatch(/own vectors/);

    const both = (lookalike) => shop.call("POST", "/own,keys/_search", { query: { lookalike } });
    expect((await both({ vector: vector(0) })).body.error.reason).toMatch(
      /name one with \[profile\]/,
    );
    expect(idsOf(await both({ vector: vector(0), profile: "own" }))).toEqual(["a", "b"]);
  });

  it.skipIf(isOpenSearch(version))(
    "leaves the shop's vector field to the shop's own mapping or template",
    async () => {
      await shop.profile("mine", { indices: ["mine-*"], vector: { field: "embedding", dims: 2 } });
      const mapping = { type: "dense_vector", dims: 2 };
      await ok(shop.call("PUT", "/mine-mapped"));
      await ok(shop.call("PUT", "/mine-mapped/_mapping", { properties: { embedding: mapping } }));
      const dynamic_templates = [{ vectors: { match: "embedding", mapping } }];
      await ok(shop.call("PUT", "/mine-templated", { mappings: { dynamic_templates } }));
      for (const index of ["mine-mapped", "mine-templated"]) {
        await ok(shop.call("PUT", `/${index}/_doc/1?refresh`, { embedding: [1, 2] }));
        const knn = { field: "embedding", query_vector: [1, 1] };
        expect(idsOf(await shop.call("POST", `/${index}/_search`, { knn }))).toEqual(["1"]);
      }
    },
  );

  it("refuses to cover an index twice, or one with a lookalike field of its own", async () => {
    await shop.profile("taken", { indices: ["taken*"], images: ["image"] });
    expect((await putProfile("second", { indices: ["ta*-too"], images: ["i"] })).status).toBe(409);
    await ok(shop.direct("PUT", "/celebrities/_doc/1", { lookalike: { of: "someone" } }));
    const refused = await putProfile("celebrities", { indices: ["celebrities"], images: ["i"] });
    expect([refused.status, refused.body.error.reason]).toEqual([
      409,
      expect.stringMatching(/of its own/),
    ]);

    const document = { ...product(0), lookalike: { of: "someone" } };
    await ok(shop.direct("PUT", "/taken-later/_doc/1", document));
    const write = await ok(shop.call("PUT", "/taken-later/_doc/2", document));
    expect(write.headers.warning).toMatch(/not enriched.*of its own/);
    expect((await shop.call("GET", "/taken-later/_source/2")).body).toEqual(document);
  });

  it("warns of a mapping that keeps the shop's fields out of _source", async () => {
    await ok(shop.direct("PUT", "/pruned", { mappings: { _source: { excludes: ["title"] } } }));
    const { body } = await shop.profile("pruned", { images: ["image"] });
    expect(body).toMatchObject({
      covers: ["pruned"],
      warnings: [expect.stringMatching(/_source/)],
    });
  });

  it("keeps profiles over a restart, and stops enriching once one is deleted", async () => {
    await shop.profile("kept", { images: ["image"], fields: { title: "name" } });
    await shop.start();
    const { body } = await shop.admin("GET", "/_lookalike/profiles/kept");
    expect(body).toMatchObject({ indices: ["kept"], images: ["image"], fields: { title: "name" } });
    await ok(
      shop.admin("PUT", "/_lookalike/profiles/kept", body, { "transfer-encoding": "chunked" }),
    );
    await ok(shop.admin("DELETE", "/_lookalike/profiles/kept"));
    await ok(shop.call("PUT", "/kept/_doc/1", product(0)));
    expect((await shop.direct("GET", "/kept/_source/1")).body).toEqual(product(0));
  });
});
