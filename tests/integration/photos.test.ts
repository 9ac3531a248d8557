import { Client } from "@elastic/elasticsearch";
import sharp from "sharp";
import { beforeAll, describe, expect, it } from "vitest";
import { drawGarment, shopperPhoto } from "../../sidecar/demo/garments.ts";
import { commandIn } from "./support/commands.ts";
import { VERSIONS } from "./support/engines.ts";
import { idsOf, ok } from "./support/http.ts";
import { wardrobe } from "./support/image-host.ts";
import { useShop } from "./support/shop.ts";
import { cosine, load } from "./support/vectors.ts";

describe.each(VERSIONS)("search by photo on %s", (version) => {
  const shop = useShop(version);
  const search = (lookalike, rest) =>
    shop.call("POST", "/photos/_search", { query: { lookalike }, ...rest });
  const analyze = (body, headers) => shop.call("POST", "/photos/_lookalike/analyze", body, headers);
  const photoOf = async (n) => shopperPhoto(await drawGarment(wardrobe[n]));

  beforeAll(async () => {
    await ok(shop.direct("PUT", "/photos", { settings: { number_of_shards: 5 } }));
    await shop.profile("photos", { images: ["images"] });
    const { url } = shop.images;
    const products = [0, 1, 2, 3, 4, 5].map((n) => ({ id: `${n}`, images: [url(n)], kind: n % 2 }));
    const outfit = { id: "outfit", images: [url(6), url(7), url(8)], kind: 0 };
    await load(shop.call, "photos", [...products, outfit, { id: "dead", images: url("gone") }]);
  });

  it("finds a product by a small copy of its photo, as base64, a data URL or a URL", async () => {
    const base64 = (await photoOf(2)).toString("base64");
    expect(idsOf(await search({ image: base64 }))[0]).toBe("2");
    expect(idsOf(await search({ image: `data:image/jpeg;base64,${base64}` }))[0]).toBe("2");
    expect(idsOf(await search({ url: shop.images.url(4, "query") }))[0]).toBe("4");
  });

  it("finds a product by its own URL in an index without _source", async () => {
    await ok(shop.direct("PUT", "/sourceless", { mappings: { _source: { enabled: false } } }));
    await shop.profile("sourceless", { images: ["image"] });
    const url = shop.images.url(3);
    await ok(shop.call("PUT", "/sourceless/_doc/3?refresh", { image: url }));
    const query = { lookalike: { url } };
    expect(idsOf(await ok(shop.call("POST", "/sourceless/_search", { query })))).toEqual(["3"]);
  });

  it("scores a product with several images by its best one, and counts it once", async () => {
    const vectorOf = async (n) => (await analyze({ url: shop.images.url(n) })).body.vector;
    const [query, ...slots] = await Promise.all([9, 6, 7, 8].map(vectorOf));
    const { hits, total } = (await search({ vector: query })).body.hits;
    expect(total.value).toBe(7);
    const best = Math.max(...slots.map((slot) => cosine(slot, query)));
    expect(hits.find(({ _id }) => _id === "outfit")._score).toBeCloseTo((1 + best) / 2, 4);
    const one = await search({ image: (await photoOf(8)).toString("base64"), k: 1 });
    expect(idsOf(one)).toEqual(["outfit"]);
  });

  it("searches by each crop of a photo, and remembers each on its own", async () => {
    const { drawings, url, answer, fetchesOf } = shop.images;
    const pair = await sharp([drawings[2], drawings[4]], { join: { across: 2 } })
      .png()
      .toBuffer();
    answer(url("pair"), (_, response) => response.end(pair));
    const half = (left) => ({ left, top: 0, width: 0.5, height: 1 });
    const same = async (subject) => idsOf(await search({ ...subject, min_similarity: 0.99 }));
    for (const photo of [{ url: url("pair") }, { image: pair.toString("base64") }]) {
      expect(await same({ ...photo, crop: half(0) })).toEqual(["2"]);
      expect(await same({ like: [{ ...photo, crop: half(0.5) }] })).toEqual(["4"]);
    }
    const fetches = fetchesOf(url("pair"));
    expect(await same({ url: url("pair"), crop: half(0) })).toEqual(["2"]);
    expect(fetchesOf(url("pair"))).toBe(fetches);
    // The whole of this one is known from its product.
    expect(await same({ url: url(2), crop: half(0) })).toEqual([]);
  });

  it("blends photos with products, and judges min_similarity by a product's best image", async () => {
    const like = [{ url: shop.images.url(7), weight: 3 }, { id: "1" }];
    const found = idsOf(await search({ like, unlike: [{ id: "3", weight: 0.1 }] }));
    expect([found[0], found.toSorted()]).toEqual(["outfit", ["0", "2", "4", "5", "outfit"]]);
    expect(idsOf(await search({ url: shop.images.url(8), min_similarity: 1 }))).toEqual(["outfit"]);
  });

  it("analyzes raw bytes, whatever they are labelled as, into what the product stores", async () => {
    const form = { "content-type": "application/x-www-form-urlencoded" };
    const { body } = await analyze(await drawGarment(wardrobe[1]), form);
    const stored = await shop.direct("GET", "/photos/_source/1?_source_includes=lookalike");
    const slot = Object.values(stored.body.lookalike.private_v1)[0].images_0;
    expect(cosine(body.vector, slot.vector)).toBeGreaterThan(0.99999);
    expect(body.tokens).toEqual(slot.tokens.map(String));
    expect(body.tokens).toHaveLength(1);
  });

  it("names why a query image cannot be used", async () => {
    const speck = { left: 0, top: 0, width: 1e-4, height: 1 };
    const cases = [
      [search({ url: shop.images.url("gone") }), "image_fetch_failed", /404/],
      [search({ url: shop.images.url("page") }), "image_unreadable", /HTML/],
      [search({ url: `${shop.upstream}/x.jpg` }), "image_address_refused", /PRIVATE_IMAGE_HOSTS/],
      [search({ image: "C:\\photo.jpg" }), "image_unreadable", /base64/],
      [
        search({ like: [{ id: 1 }, { url: shop.images.url("gone") }] }),
        "image_fetch_failed",
        /\[like.1\].*404/,
      ],
      [search({ url: shop.images.url(1), crop: speck }), "invalid_request", /less than one pixel/],
      [search({ id: "dead" }), "no_vector", /lookalike.error/],
      [analyze(Buffer.from("hello")), "image_unreadable", /not in a known image format/],
      [analyze({ link: "x" }), "invalid_request", /link/],
    ];
    for (const [pending, code, reason] of cases) {
      const { status, body } = await pending;
      expect([status, body.error.type, body.error.reason]).toEqual([
        400,
        `lookalike_${code}`,
        expect.stringMatching(reason),
      ]);
    }
  });

  it("keeps private fields out of every kind of hit and get", async () => {
    const everything = {
      fields: ["*"],
      docvalue_fields: ["lookalike.*.tokens"],
      aggs: { top: { top_hits: { fields: ["lookalike.*"] } } },
      collapse: { field: "kind", inner_hits: { name: "all" } },
    };
    const requests = [
      ["POST", "/photos/_search", everything],
      ["POST", "/pho*/_search?pretty&filter_path=hits.hits._source", {}],
      ["POST", "/_msearch", '{"index":"photos"}\n{}\n'],
      ["GET", "/photos/_doc/outfit"],
      ["GET", "/photos/_source/dead?_source_includes=lookalike"],
      ["POST", "/_mget", { docs: [{ _index: "photos", _id: "1" }] }],
      ["POST", "/photos/_explain/1?_source=true", { query: { match_all: {} } }],
    ];
    for (const request of requests) {
      expect((await ok(shop.direct(...request))).text).toContain("private_v1");
      const [method, path, body] = request;
      const reply = await ok(shop.call(method, path, body, { "accept-encoding": "gzip" }));
      expect(JSON.stringify(reply.body)).not.toContain("private_v1");
      expect(JSON.stringify(reply.body)).toContain('"lookalike":{"state":"');
    }
  });

  it("keeps private fields out of the way of a search over all fields", async () => {
    const { tokens } = (await analyze({ url: shop.images.url(1) })).body;
    const reply = await shop.call("GET", `/photos/_search?q=*${tokens[0].slice(0, 8)}*`);
    expect(reply.body.hits.total.value).toBe(0);
  });

  it.runIf(version.startsWith("9"))("takes examples and a crop on the command line", async () => {
    const { url } = shop.images;
    const where = ["--index", "photos", "--url", shop.sidecar.url, "--json"];
    const examples = [url(1), "--crop", "0,0,1,0.6", "--like", url(2), "--unlike", url(3)];
    const flags = [...where, "--min-similarity", "0.6"];
    const { stdout } = await commandIn(shop.dataDir)(["search", ...examples, ...flags]);
    const crop = { left: 0, top: 0, width: 1, height: 0.6 };
    const like = [{ url: url(1), crop }, { url: url(2) }];
    const { hits } = (await search({ like, unlike: { url: url(3) }, min_similarity: 0.6 })).body;
    expect(idsOf({ body: { hits } })).toContain("2");
    expect(JSON.parse(stdout).map(({ id, similarity }) => [id, similarity])).toEqual(
      hits.hits.map(({ _id, _score }) => [_id, 2 * _score - 1]),
    );
  });

  it.runIf(version.startsWith("9"))("serves the official client, compressed", async () => {
    const client = new Client({ node: shop.sidecar.url, compression: true });
    const document = { images: shop.images.url(9) };
    await client.bulk({
      index: "photos",
      refresh: true,
      operations: [{ index: { _id: "9" } }, document],
    });
    const { hits } = await client.search({
      index: "photos",
      query: { lookalike: { url: document.images } },
    });
    expect(hits.hits[0]._source).toEqual({
      ...document,
      lookalike: { state: "ready", color: wardrobe[9].colour },
    });
    const analysis = {
      method: "POST",
      path: "/photos/_lookalike/analyze",
      body: { url: document.images },
    };
    expect((await client.transport.request(analysis)).vector).toHaveLength(384);
    const bad = client.search({ index: "photos", query: { lookalike: { nope: 1 } } });
    await expect(bad).rejects.toThrow(/does not support \[nope\]/);
    await client.close();
  });
});
