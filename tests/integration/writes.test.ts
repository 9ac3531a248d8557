import { gzipSync } from "node:zlib";
import { beforeAll, describe, expect, it, vi } from "vitest";
import { VERSIONS } from "./support/engines.ts";
import { idsOf, ndjson, ok } from "./support/http.ts";
import { useShop } from "./support/shop.ts";

const ready = { state: "ready", color: expect.any(String) };

describe.each(VERSIONS)("writes on %s", (version) => {
  const shop = useShop(version);
  const image = (...parts) => shop.images.url(...parts);
  const sourceOf = async (id) => (await shop.call("GET", `/writes/_doc/${id}`)).body._source;
  const put = (id, document) => ok(shop.call("PUT", `/writes/_doc/${id}?refresh=true`, document));
  const update = (id, body) => ok(shop.call("POST", `/writes/_update/${id}?refresh=true`, body));
  const picturedAs = (id) => shop.picturedAs("writes", id);

  beforeAll(async () => {
    await ok(shop.direct("PUT", "/writes", { settings: { number_of_shards: 5 } }));
    // Every product gets a tag, so that the added field can be compared whole.
    await shop.profile("writes", {
      images: ["image", "gallery.url"],
      slots: 3,
      color_threshold: 0,
    });
  });

  it("enriches index, create and generated-id writes, and passes on their parameters", async () => {
    const versioned = await shop.call(
      "PUT",
      "/writes/_doc/a%2Fb+c?version=9223372036854775806&version_type=external&refresh",
      { image: image(0) },
    );
    expect(versioned.text).toContain('"_version":9223372036854775806');
    expect(versioned.headers.location).toBe("/writes/_doc/a%2Fb%2Bc");
    await ok(shop.call("PUT", "/writes/_create/made?refresh", { image: image(1) }));
    const generated = await ok(shop.call("POST", "/writes/_doc?refresh", { image: image(2) }));
    expect(await picturedAs("a/b+c")).toEqual([0]);
    expect(await picturedAs("made")).toEqual([1]);
    expect(await picturedAs(generated.body._id)).toEqual([2]);
    expect(await sourceOf("made")).toEqual({ image: image(1), lookalike: ready });
  });

  it("keeps the shop's own bytes", async () => {
    // Left on, this makes 9.2 itself re-serialise every source.
    const settings = version === "9.2.0" ? { "mapping.exclude_source_vectors": false } : {};
    await ok(shop.direct("PUT", "/writes-bytes", { settings }));
    await shop.profile("writes-bytes", { images: ["image"], color_threshold: 1 });
    const own = `{ "2": 10.0, "1": 12345678901234567.89, /* "lookalike" */ "im\\u0061ge": "${image(0)}"`;
    await ok(shop.call("PUT", "/writes-bytes/_doc/1", `${own} }`));
    const { text } = await shop.call("GET", "/writes-bytes/_source/1");
    expect(text).toBe(`${own},"lookalike":{"state":"ready"} }`);
  });

  it("adds nothing to a product without an image", async () => {
    for (const [id, value] of Object.entries({ a: undefined, b: null, c: " ", d: [], e: false })) {
      await put(`bare-${id}`, { image: value, title: "x" });
      const { body } = await shop.direct("GET", `/writes/_doc/bare-${id}`);
      expect(body._source).toEqual({ image: value, title: "x" });
    }
  });

  it("stores a product whose image is bad, and says why", async () => {
    const causes = [
      [image("gone"), /404/],
      [image("half"), /truncated/],
      [image("page"), /HTML/],
      ["photos/1.jpg", /not a valid URL/],
      [`${shop.upstream}/1.jpg`, /LOOKALIKE_PRIVATE_IMAGE_HOSTS/],
    ];
    const lines = causes.flatMap(([url], at) => [{ index: { _id: `bad-${at}` } }, { image: url }]);
    await ok(
      shop.call(
        "POST",
        "/writes/_bulk?refresh",
        ndjson(...lines, { index: { _id: "good" } }, { image: image(3) }),
      ),
    );
    for (const [at, [, cause]] of causes.entries()) {
      const { lookalike } = await sourceOf(`bad-${at}`);
      expect(lookalike).toEqual({ state: "failed", error: expect.stringMatching(cause) });
    }
    expect(await picturedAs("good")).toEqual([3]);
  });

  it("finds a product by any image that has a slot, even beside a bad one", async () => {
    const gallery = [image("gone"), image(1), image(1), image(2), image(3)].map((url) => ({ url }));
    await put("several", { image: image(0), gallery });
    expect(await picturedAs("several")).toEqual([0, 1, 2]);
    expect((await sourceOf("several")).lookalike.error).toMatch(/^\[gallery.url\] image 1: .*404/);
    await put("dotted", { "gallery.url": [image(4)] });
    expect(await picturedAs("dotted")).toEqual([4]);
  });

  it("changes only the images of the fields that an update sets", async () => {
    await put("u", { image: image(0), gallery: [{ url: image(1) }, { url: image(2) }], price: 1 });
    await update("u", { doc: { price: 2 } });
    expect(await picturedAs("u")).toEqual([0, 1, 2]);
    await update("u", { doc: { gallery: [{ url: image(3) }] } });
    expect(await picturedAs("u")).toEqual([0, 3]);
    await update("u", { doc: { image: image("gone") } });
    expect(await picturedAs("u")).toEqual([3]);
    await update("u", { doc: { gallery: [{ url: image(4) }] } });
    expect((await sourceOf("u")).lookalike.state).toBe("failed");
    await update("u", { doc: { image: null } });
    expect((await sourceOf("u")).lookalike).toEqual(ready);
    expect(await picturedAs("u")).toEqual([4]);
    await update("u", { doc: { gallery: [] } });
    expect(await sourceOf("u")).toEqual({ image: null, gallery: [], price: 2 });
    expect(await picturedAs("u")).toEqual([]);
  });

  it("keeps an update that changes nothing a noop, and hides private fields in its reply", async () => {
    await put("same", { image: image(0) });
    const reply = await shop.call("POST", "/writes/_update/same?_source=true", {
      doc: { image: image(0) },
    });
    expect(reply.body.result).toBe("noop");
    expect(reply.body.get._source).toEqual({ image: image(0), lookalike: ready });
  });

  it("enriches both halves of an upsert", async () => {
    const body = { doc: { image: image(1) }, upsert: { image: image(0) } };
    await update("upsert", body);
    expect(await picturedAs("upsert")).toEqual([0]);
    await update("upsert", body);
    expect(await picturedAs("upsert")).toEqual([1]);
    await update("as-upsert", { doc: { image: image(2) }, doc_as_upsert: true });
    expect(await picturedAs("as-upsert")).toEqual([2]);
  });

  it("replaces the added fields of a product that was read and saved again", async () => {
    await put("resaved", { image: image(0) });
    const stored = (await shop.direct("GET", "/writes/_source/resaved")).body;
    await put("resaved", { "lookalike.state": "pending", ...stored, image: image(1) });
    expect(await picturedAs("resaved")).toEqual([1]);
    await put("resaved", { ...stored, image: null });
    expect(await sourceOf("resaved")).toEqual({ image: null });
    const own = await shop.call("PUT", "/writes/_doc/own", { image: image(0), lookalike: "mine" });
    expect(own.status).toBe(400);
  });

  it("fetches an image once, across price changes and restarts", async () => {
    const url = image(2, "once");
    await Promise.all([put("once", { image: url, price: 1 }), put("twin", { image: url })]);
    await put("once", { image: url, price: 2 });
    await shop.start();
    await put("once", { image: url, price: 3 });
    // With the cache too small to help, an update still has the stored vector.
    await shop.start({ LOOKALIKE_IMAGE_CACHE_ENTRIES: "1" });
    await put("evicts", { image: image(3, "evicts") });
    await update("once", { doc: { image: url, price: 4 } });
    expect(shop.images.fetched.filter((path) => path.endsWith("once"))).toHaveLength(1);
    expect(await picturedAs("once")).toEqual([2]);
    await shop.start();
  });

  it("answers a mixed, compressed bulk item by item, as the cluster does", async () => {
    const lines = (index) => [
      { index: { _index: index, _id: "b1" } },
      { gallery: [{ url: image(0) }, { url: image(1) }] },
      "",
      { update: { _index: index, _id: "b1" } },
      { doc: { gallery: [{ url: image(2) }] } },
      { delete: { _index: index, _id: "absent" } },
      `{"create":{"_index":"${index}","_id":1.50}}`,
      { image: image(3) },
      { index: { _index: index, _id: "broken" } },
      `{"image":"${image(0)}",}`,
      { index: { _index: "writes-elsewhere", _id: index } },
      { image: image(4) },
    ];
    const send = async (call, index) => {
      const body = gzipSync(ndjson(...lines(index)).replaceAll("\n", "\r\n"));
      const path = "/_bulk?refresh&filter_path=errors,items.*.status,items.*.error.type";
      return (await call("POST", path, body, { "content-encoding": "gzip" })).body;
    };
    expect(await send(shop.call, "writes")).toEqual(await send(shop.direct, "writes-twin"));
    expect(await picturedAs("b1")).toEqual([2]);
    expect(await picturedAs("1.50")).toEqual([3]);
    const elsewhere = await shop.direct("GET", "/writes-elsewhere/_source/writes");
    expect(elsewhere.body).toEqual({ image: image(4) });
  });

  it("fetches nothing for a bulk that the cluster refuses whole", async () => {
    const body = ndjson({ index: {} }, { image: image(0, "refused") }).trimEnd();
    const reply = await shop.call("POST", "/writes/_bulk", body);
    expect(reply.text).toBe((await shop.direct("POST", "/writes/_bulk", body)).text);
    expect(shop.images.fetched.join()).not.toContain("refused");
  });

  it("lands writes to one product in the order they came, and lets other products pass", async () => {
    const slow = image(0, "slow");
    const release = shop.images.hold(slow);
    const first = put("ordered", { image: slow });
    await vi.waitUntil(() => shop.images.fetched.includes("/0.jpg?slow"));
    const deletion = shop.call("DELETE", "/writes/_doc/ordered?refresh");
    await put("unrelated", { image: image(1) });
    release();
    expect([(await first).body.result, (await deletion).body.result]).toEqual([
      "created",
      "deleted",
    ]);
    expect(idsOf(await shop.call("GET", "/writes/_search?q=_id:ordered"))).toEqual([]);
  });

  it("does not hold a product back behind the same id in another index", async () => {
    await shop.profile("writes-pair", { indices: ["writes-pair-*"], images: ["image"] });
    const release = shop.images.hold(image(0, "pair"));
    const rebuild = shop.call("PUT", "/writes-pair-new/_doc/1", { image: image(0, "pair") });
    await vi.waitUntil(() => shop.images.fetched.includes("/0.jpg?pair"), 10_000);
    await ok(shop.call("PUT", "/writes-pair-live/_doc/1", { image: image(1) }));
    expect((await shop.direct("HEAD", "/writes-pair-new/_doc/1")).status).toBe(404);
    release();
    await ok(rebuild);
  });

  it("drops an old image's vector even when the new one cannot be mapped", async () => {
    await shop.profile("writes-full", { images: ["image"] });
    await ok(shop.call("PUT", "/writes-full/_doc/1", { image: image(0) }));
    await ok(shop.direct("PUT", "/writes-full/_settings", { "mapping.total_fields.limit": 17 }));
    await ok(shop.call("POST", "/writes-full/_update/1", { doc: { image: [image(1), image(2)] } }));
    const { lookalike } = (await shop.call("GET", "/writes-full/_source/1")).body;
    expect(lookalike).toEqual({ state: "failed", error: expect.stringMatching(/total fields/) });
    expect(await shop.picturedAs("writes-full", "1")).toEqual([]);
  });

  it("carries out a write whose client has stopped waiting", async () => {
    const release = shop.images.hold(image(1, "left"));
    const client = new AbortController();
    const write = fetch(`${shop.sidecar.url}/writes/_doc/left`, {
      method: "PUT",
      headers: { "content-type": "application/json" },
      body: JSON.stringify({ image: image(1, "left") }),
      signal: client.signal,
    });
    await vi.waitUntil(() => shop.images.fetched.includes("/1.jpg?left"));
    client.abort();
    await expect(write).rejects.toThrow();
    release();
    expect((await vi.waitUntil(() => sourceOf("left"), 20_000)).lookalike.state).toBe("ready");
  });
});
