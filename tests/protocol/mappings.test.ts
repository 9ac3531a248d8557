import { beforeAll, describe, expect, it } from "vitest";
import { VERSIONS } from "../integration/support/engines.ts";
import { idsOf, ok } from "../integration/support/http.ts";
import { eventually, useShop } from "../integration/support/shop.ts";
import { load } from "../integration/support/vectors.ts";
import { clause, closest, ownVectors, products, refusal, stock } from "./shelf.ts";

const properties = {
  "@timestamp": { type: "date" },
  title: { type: "keyword" },
  price: { type: "long" },
  embedding: { type: "object", enabled: false },
};

// OpenSearch has none of these kinds of index.
describe.each(VERSIONS.filter((each) => /^\d/.test(each)))("the added mapping on %s", (version) => {
  const shop = useShop(version);

  async function expectServed(index) {
    const found = await ok(
      shop.call("POST", `/${index}/_search`, { query: clause, fields: ["*"] }),
    );
    expect(idsOf(found)).toEqual(closest);
    expect(found.text).not.toMatch(/private_v1|_lookalike/);
    expect(found.body.hits.hits[0]._source.lookalike).toEqual({ state: "ready" });
    expect(found.body.hits.hits[0].fields["lookalike.state"]).toEqual(["ready"]);
    expect(await shop.count(index, "lookalike.state:ready")).toBe(products.length);
    // As after leaving: the cluster alone reads the document, and indexes it again.
    await ok(
      shop.direct("POST", `/${index}/_update/${closest[0]}?refresh`, { doc: { price: -1 } }),
    );
    expect(idsOf(await shop.call("POST", `/${index}/_search`, { query: clause }))).toEqual(closest);
    expect(await shop.count(index, "lookalike.state:ready")).toBe(products.length);
  }

  beforeAll(() => shop.profile("mapped", { indices: ["mapped-*"], ...ownVectors }));

  it.each([
    ["strict", { mappings: { dynamic: "strict", properties } }],
    ["runtime", { mappings: { dynamic: "runtime", properties } }],
    ["synthetic", { settings: { "mapping.source.mode": "synthetic" }, mappings: { properties } }],
    ["logsdb", { settings: { mode: "logsdb" }, mappings: { properties } }],
  ])("serves an index that is %s", async (name, body) => {
    await ok(shop.call("PUT", `/mapped-${name}`, body));
    const dated = products.map((each) => ({ ...each, "@timestamp": "2027-01-01" }));
    await load(shop.call, `mapped-${name}`, dated);
    await expectServed(`mapped-${name}`);
  });

  it.each(["call", "direct"])("can be copied to the next index: %s", async (way) => {
    await stock(shop, `mapped-old-${way}`, { mappings: { dynamic: "strict", properties } });
    const { body } = await shop[way]("GET", `/mapped-old-${way}/_mapping`);
    await ok(shop[way]("PUT", `/mapped-new-${way}`, body[`mapped-old-${way}`]));
    await load(shop.call, `mapped-new-${way}`, products);
    await expectServed(`mapped-new-${way}`);
  });

  it("is made whole where a copy has left out _lookalike", async () => {
    await stock(shop, "mapped-whole", { mappings: { dynamic: "strict", properties } });
    const { mappings } = (await shop.call("GET", "/mapped-whole/_mapping")).body["mapped-whole"];
    delete mappings.properties._lookalike;
    await ok(shop.direct("PUT", "/mapped-lacking", { mappings }));
    await load(shop.call, "mapped-lacking", products);
    await expectServed("mapped-lacking");
  });

  async function copiedUncovered(name, way, body = {}) {
    await stock(shop, `mapped-original-${name}`);
    const { body: copy } = await shop[way]("GET", `/mapped-original-${name}/_source/p0`);
    await ok(shop.call("PUT", `/copied-${name}`, body));
    await ok(shop.call("PUT", `/copied-${name}/_doc/p0`, copy));
    const profile = { indices: [`copied-${name}`], ...ownVectors };
    return shop.admin("PUT", `/_lookalike/profiles/copied-${name}`, profile);
  }

  it.each(["call", "direct"])("names the status that a copy has left as text: %s", async (way) => {
    const cause = /\[lookalike.state\] is mapped as \[text\].*copied.*reindex/;
    expect(refusal(await copiedUncovered(way, way))).toMatch(new RegExp(`^409 .*${cause.source}`));
    // An alias brings it under a profile that is there already.
    await ok(shop.call("PUT", `/copied-${way}/_alias/mapped-alias-${way}`));
    const reply = await ok(shop.call("PUT", `/copied-${way}/_doc/p1`, products[1]));
    expect(reply.headers.warning).toMatch(cause);
  });

  it("serves a copy whose status became a keyword", async () => {
    const strings = { match_mapping_type: "string", mapping: { type: "keyword" } };
    const mappings = { dynamic_templates: [{ strings }], properties };
    await ok(copiedUncovered("keywords", "call", { mappings }));
    await load(shop.call, "copied-keywords", products);
    await expectServed("copied-keywords");
  });

  it("finishes a pending product under a synthetic source, and removes it all again", async () => {
    await shop.profile("synthetic", { images: ["image"] });
    const mappings = { properties: { ...properties, image: { type: "keyword" } } };
    const settings = { "mapping.source.mode": "synthetic" };
    await ok(shop.call("PUT", "/synthetic", { settings, mappings }));
    const product = { image: shop.images.url(1, "synthetic"), price: 3, title: "shirt" };
    const stored = async (way) => (await ok(shop[way]("GET", "/synthetic/_source/1"))).body;
    const release = shop.images.hold(product.image);
    await ok(shop.call("PUT", "/synthetic/_doc/1", product, { "lookalike-wait": "0" }));
    expect((await stored("call")).lookalike).toEqual({ state: "pending" });
    release();
    await eventually(() => shop.count("synthetic", "lookalike.state:ready"));
    expect(await stored("call")).toMatchObject({ ...product, lookalike: { state: "ready" } });
    expect(await shop.picturedAs("synthetic", "1")).toEqual([1]);

    const job = await shop.runJob({ type: "remove", profile: "synthetic" });
    expect(job).toMatchObject({ state: "done", result: { written: 1 } });
    expect(await stored("direct")).toEqual(product);
    expect(await shop.count("synthetic", "_exists_:lookalike.state")).toBe(0);
  });

  it.each([
    [{ excludes: ["lookalike"] }, 409],
    [{ excludes: ["*.vector"] }, 409],
    [{ excludes: ["look*.private_v1.*"] }, 409],
    [{ includes: ["title", "embedding"] }, 409],
    [{ includes: ["lookalike.state"] }, 409],
    [{ includes: ["title", "look*"] }, 200],
    [{ excludes: ["look", "lookalikes", "vector"] }, 200],
    [{ excludes: ["*_bytes"] }, 200],
    [{ enabled: false }, 200],
  ])("answers a profile for a _source of %j with %i", async (_source, status) => {
    await ok(shop.direct("PUT", "/filtered", { mappings: { _source } }));
    const definition = { indices: ["filtered"], ...ownVectors };
    const reply = await shop.admin("PUT", "/_lookalike/profiles/filtered", definition);
    await shop.admin("DELETE", "/_lookalike/profiles/filtered");
    await ok(shop.direct("DELETE", "/filtered"));
    expect(reply.status).toBe(status);
    expect(/leaves out \[lookalike/.test(reply.text)).toBe(status === 409);
  });

  it("says why a later index whose _source drops the vectors is not enriched", async () => {
    const mappings = { _source: { excludes: ["lookalike"] } };
    await ok(shop.direct("PUT", "/mapped-lossy", { mappings }));
    const reply = await ok(shop.call("PUT", "/mapped-lossy/_doc/1", products[0]));
    expect(reply.headers.warning).toMatch(/not enriched.*leaves out \[lookalike/);
  });

  it("fetches no image for such an index", async () => {
    await shop.profile("lossy", { images: ["image"] });
    await ok(shop.direct("PUT", "/lossy", { mappings: { _source: { includes: ["title"] } } }));
    const image = shop.images.url(0, "lossy");
    const reply = await ok(shop.call("PUT", "/lossy/_doc/1", { image }));
    expect([reply.headers.warning, shop.images.fetchesOf("lossy")]).toEqual([
      expect.stringMatching(/not enriched/),
      0,
    ]);
  });

  it("says why an index without subobjects is not enriched, and stores its products", async () => {
    await ok(shop.call("PUT", "/mapped-flat", { mappings: { subobjects: false } }));
    const reply = await ok(shop.call("PUT", "/mapped-flat/_doc/1", products[0]));
    expect(reply.headers.warning).toMatch(
      /not enriched: the mapping of \[mapped-flat\] cannot take/,
    );
  });
});
