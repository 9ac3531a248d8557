import { once } from "node:events";
import { connect } from "node:net";
import { Readable } from "node:stream";
import { setTimeout } from "node:timers/promises";
import { deflateRawSync, deflateSync, gzipSync } from "node:zlib";
import { beforeAll, describe, expect, it, vi } from "vitest";
import { VERSIONS } from "../integration/support/engines.ts";
import { ndjson, ok } from "../integration/support/http.ts";
import { isOpenSearch } from "../integration/support/opensearch.ts";
import { eventually, useShop } from "../integration/support/shop.ts";

describe.each(VERSIONS)("the write protocol on %s", (version) => {
  const shop = useShop(version);
  const image = (...parts) => shop.images.url(...parts);
  const addedTo = async (index, id) =>
    (await shop.call("GET", `/wp-${index}/_source/${id}`)).body.lookalike;
  const ready = (index) => shop.count(`wp-${index}`, "lookalike.state:ready");
  const bulkOf = (count, action, documentOf) =>
    Array.from({ length: count }, (_, at) => ndjson(action(at), documentOf(at))).join("");

  beforeAll(() => shop.profile("wp", { indices: ["wp-*"], images: ["image", "gallery.url"] }));

  describe("stacks", () => {
    it("Logstash: gzip as plain JSON, no type, no ids in the reply, and a bad event among good ones", async () => {
      const create = { create: { _id: null, _index: "wp-logstash", routing: null } };
      const body = ndjson(
        create,
        { image: image(0), n: 1 },
        create,
        { image: image(0), n: "x" },
        create,
        { image: image("half") },
      );
      const path = "/_bulk?filter_path=errors,items.*.error.type,items.*.status";
      const reply = await shop.call("POST", path, gzipSync(body), { "content-encoding": "gzip" });
      expect(reply.body.items.map((item) => item.create)).toEqual([
        { status: 201 },
        { status: 400, error: { type: "document_parsing_exception" } },
        { status: 201 },
      ]);
      expect(await ready("logstash")).toBe(1);
    });

    it("Logstash: its checks at start-up get the cluster's own replies", async () => {
      for (const line of ["HEAD /", "GET /", "GET /_license"]) {
        const seen = async (call) => {
          const { status, headers, text } = await call(...line.split(" "));
          return [status, headers["x-elastic-product"], headers["content-length"], text];
        };
        expect(await seen(shop.call)).toEqual(await seen(shop.direct));
      }
      if (!isOpenSearch(version))
        expect((await shop.call("GET", "/_license")).body.license.status).toBe("active");
    });

    it("Logstash: a socket that has been idle for longer than Node's default of 5 seconds", async () => {
      const socket = connect(new URL(shop.sidecar.url).port, "127.0.0.1");
      const ping = () => {
        socket.write("HEAD /absent HTTP/1.1\r\nHost: a\r\n\r\n");
        return once(socket, "data");
      };
      await ping();
      await setTimeout(6_500);
      expect(socket.readyState).toBe("open");
      expect(`${await ping()}`).toMatch(/^HTTP\/1.1 404/);
      socket.destroy();
    });

    it("Python, Go and Java: vendor types, and a product that is findable once `refresh` returns", async () => {
      const vendor = (kind) => `application/vnd.elasticsearch+${kind}; compatible-with=8`;
      const headers = { accept: vendor("json"), "content-type": vendor("x-ndjson") };
      const lines = ndjson({ index: { _id: "1" } }, { image: image(1) });
      await ok(shop.call("POST", "/wp-vendor/_bulk?refresh=wait_for", lines, headers));
      const query = { lookalike: { url: image(1) } };
      expect((await shop.call("POST", "/wp-vendor/_count", { query })).body.count).toBe(1);
    });

    it("Searchkick: 1,000 numeric ids, then partial updates that change one image", async () => {
      const action = (name) => (at) => ({ [name]: { _index: "wp-kick_20270101", _id: at } });
      await ok(
        shop.call(
          "POST",
          "/_bulk",
          bulkOf(1000, action("index"), () => ({ image: image(0) })),
        ),
      );
      const updates = bulkOf(1000, action("update"), (at) => ({
        doc: { image: image(Number(at === 777)) },
      }));
      const { items } = (await shop.call("POST", "/_bulk", updates)).body;
      expect(items.filter(({ update }) => update.result !== "noop")).toMatchObject([
        { update: { _id: "777" } },
      ]);
      expect(await shop.picturedAs("wp-kick_20270101", "777")).toEqual([1]);
    });

    it("Magento: a template that copies every unmapped string gets none of ours", async () => {
      const copies = {
        match_mapping_type: "string",
        mapping: { type: "text", copy_to: "_search" },
      };
      const mappings = {
        dynamic_templates: [{ copies }],
        properties: { _search: { type: "text" } },
      };
      await ok(shop.direct("PUT", "/wp-magento", { mappings }));
      await ok(shop.call("PUT", "/wp-magento/_doc/1", { image: image(0), name: "shirt" }));
      const counts = ["shirt", "ready"].map((word) => shop.count("wp-magento", `_search:${word}`));
      expect([...(await Promise.all(counts)), await ready("magento")]).toEqual([1, 0, 1]);
    });
  });

  it("enriches under a strict mapping, and by date math", async () => {
    const mappings = { dynamic: "strict", properties: { image: { type: "keyword" } } };
    await ok(
      shop.direct("PUT", `/${encodeURIComponent("<wp-strict-{now/y{yyyy}}>")}`, { mappings }),
    );
    const action = { index: { _index: "<wp-strict-{now/y{yyyy}}>" } };
    await ok(shop.call("POST", "/_bulk", ndjson(action, { image: image(0) })));
    expect(await ready("strict-*")).toBe(1);
  });

  it("takes the index and the id from parameters, where the path has none", async () => {
    const lines = ndjson({ index: { _id: "1" } }, { image: image(0) });
    await ok(shop.call("POST", "/_bulk?index=wp-parameter", lines));
    expect(await ready("parameter")).toBe(1);
    // The id shows in that the second write waits for the first.
    const release = shop.images.hold(image(1, "parameter"));
    const path = "/wp-parameter/_doc?id=2&op_type=index";
    const first = shop.call("POST", path, { image: image(1, "parameter") });
    await eventually(() => shop.images.fetched.includes("/1.jpg?parameter"));
    const second = shop.call("PUT", "/wp-parameter/_doc/2", {});
    await Promise.race([second, setTimeout(300)]);
    release();
    expect([(await first).body._version, (await second).body._version]).toEqual([1, 2]);
  });

  it.each([
    ["deflate", "raw", deflateRawSync, true],
    ["x-deflate", "zlib", deflateSync, true],
    ["x-gzip", "gzip", gzipSync, true],
    ["gzip", "zlib", deflateSync, false],
    ["deflate", "gzip", gzipSync, false],
  ])("inflates as the cluster does: %s over %s", async (encoding, format, pack, taken) => {
    const id = `${encoding}-${format}`;
    const body = pack(JSON.stringify({ image: image(0) }));
    // The cluster hangs up on a body that it cannot inflate.
    const takes = (call, path) =>
      call("PUT", path, body, { "content-encoding": encoding }).then(
        ({ status }) => status === 201,
        () => false,
      );
    expect(await takes(shop.direct, `/unprofiled/_doc/${id}`)).toBe(taken);
    expect(await takes(shop.call, `/wp-packed/_doc/${id}`)).toBe(taken);
    expect((await addedTo("packed", id))?.state).toBe(taken ? "ready" : undefined);
  });

  it("relays the refusal of a whole bulk for one id over 512 bytes", async () => {
    const ids = ["short", "é".repeat(257)];
    const lines = bulkOf(
      2,
      (at) => ({ index: { _id: ids[at] } }),
      () => ({ image: image(0) }),
    );
    const { status, text } = await shop.call("POST", "/wp-long-id/_bulk", lines);
    expect([status, text]).toEqual([400, expect.stringContaining("512 bytes")]);
    expect(text).toBe((await shop.direct("POST", "/wp-long-id/_bulk", lines)).text);
    expect(await shop.count("wp-long-id*", "*")).toBe(0);
  });

  it("creates no index for a write that requires a data stream", async () => {
    const reply = await shop.call("POST", "/wp-stream/_doc?require_data_stream=true", {
      image: image(0),
    });
    expect([reply.status, (await shop.direct("HEAD", "/wp-stream")).status]).toEqual([404, 404]);
  });

  it("finishes a pending product whose source holds a line comment, and can read it again", async () => {
    const settings = version.startsWith("9.") ? { "mapping.exclude_source_vectors": false } : {};
    await ok(shop.direct("PUT", "/wp-comment", { settings }));
    const document = `{"price": 10.50, // cents\n "image": "${image(1, "comment")}"}`;
    await ok(shop.call("PUT", "/wp-comment/_doc/1", document, { "lookalike-wait": "0" }));
    await eventually(() => ready("comment"));
    expect(
      await shop.runJob({ type: "refresh", profile: "wp", index: "wp-comment" }),
    ).toMatchObject({ state: "done" });
  });

  it.each([
    ["a delete", "DELETE", "Content-Length: 0", ""],
    ["a YAML write", "PUT", "Content-Type: application/yaml\r\nContent-Length: 4", "n: 1"],
  ])(
    "carries out %s whose client leaves while it waits, and then the next write",
    { timeout: 60_000 },
    async (_, method, headers, body) => {
      const path = `/wp-left/_doc/${method}`;
      const release = shop.images.hold(image(0, method));
      const first = shop.call("PUT", path, { image: image(0, method) });
      await eventually(() => shop.images.fetched.includes(`/0.jpg?${method}`));
      const socket = connect(new URL(shop.sidecar.url).port, "127.0.0.1");
      socket.end(`${method} ${path} HTTP/1.1\r\nHost: a\r\n${headers}\r\n\r\n${body}`);
      await once(socket.resume(), "close");
      release();
      await ok(first);
      expect((await shop.call("PUT", path, { n: 2 })).body._version).toBe(3);
    },
  );

  describe("images", () => {
    it("answers a bulk whose products share one stalled image, and fetches that once", async () => {
      const release = shop.images.hold(image(3, "shared"));
      const lines = bulkOf(
        50,
        () => ({ index: {} }),
        () => ({ image: image(3, "shared") }),
      );
      await ok(shop.call("POST", "/wp-shared/_bulk", lines, { "lookalike-wait": "0.5" }));
      expect(await shop.count("wp-shared", "lookalike.state:pending")).toBe(50);
      release();
      await eventually(async () => (await ready("shared")) === 50);
      expect(shop.images.fetchesOf("shared")).toBe(1);
    });

    it("stores generated ids once when a gateway gives up on the bulk", async () => {
      const release = shop.images.hold(image(3, "gateway"));
      const gateway = new AbortController();
      const sent = fetch(`${shop.sidecar.url}/wp-gateway/_bulk`, {
        method: "POST",
        headers: { "content-type": "application/x-ndjson" },
        body: bulkOf(
          5,
          () => ({ index: {} }),
          () => ({ image: image(3, "gateway") }),
        ),
        signal: gateway.signal,
      });
      await vi.waitUntil(() => shop.images.fetchesOf("gateway"), 30_000);
      gateway.abort();
      await expect(sent).rejects.toThrow();
      release();
      await eventually(() => ready("gateway"));
      // Its turn comes after the bulk's, and after any second copy of it.
      await ok(shop.call("POST", "/wp-gateway/_doc", { image: image(3, "gateway") }));
      expect(await ready("gateway")).toBe(6);
    });

    it("follows a host that wants a User-Agent, and gives up on a stream that never ends", async () => {
      const redirect = (location) => (request, response) =>
        response.writeHead(request.headers["user-agent"] ? 302 : 403, { location }).end();
      function* endless() {
        yield shop.images.drawings[0];
        while (true) yield Buffer.alloc(2 ** 16);
      }
      shop.images.answer(image("picky"), redirect(image(0)));
      shop.images.answer(image("camera"), redirect(image("stream")));
      shop.images.answer(image("stream"), (_, response) => Readable.from(endless()).pipe(response));
      const lines = ["picky", "camera"].flatMap((_id) => [
        { index: { _id } },
        { image: image(_id) },
      ]);
      await ok(shop.call("POST", "/wp-a/_bulk", ndjson(...lines)));
      expect((await addedTo("a", "picky")).state).toBe("ready");
      expect(await addedTo("a", "camera")).toEqual({
        state: "failed",
        error: expect.stringMatching(/MAX_IMAGE_MB/),
      });
    });
  });

  describe("limits", () => {
    beforeAll(() => {
      const unindexed = { type: "object", enabled: false };
      const mappings = { dynamic: false, properties: { image: unindexed, gallery: unindexed } };
      return ok(shop.direct("PUT", "/wp-limits", { mappings }));
    });
    const nested = (depth, inner) => `${"[".repeat(depth)}${inner}${"]".repeat(depth)}`;
    const many = (count, each) => Array.from({ length: count }, (_, at) => each(at)).join();

    it.each([
      ["arrays 8 deep", (url) => `"image":${nested(8, url)}`, "ready"],
      ["arrays 900 deep", (url) => `"image":${nested(900, url)}`, "failed"],
      ["200,000 images", (url) => `"image":[${many(200_000, () => url)}]`, "ready"],
      [
        "a gallery of 50,000",
        (url) => `"gallery":[${many(50_000, () => `{"url":${url}}`)}]`,
        "ready",
      ],
      ["50,000 fields", (url) => `${many(50_000, (at) => `"${at}":0`)},"image":${url}`, "ready"],
      [
        "100,001 fields",
        (url) => `${many(100_000, (at) => `"${at}":0`)},"image":${url}`,
        undefined,
      ],
    ])("stores a product with %s", async (_, membersOf, state) => {
      await ok(shop.call("PUT", "/wp-limits/_doc/1", `{${membersOf(`"${image(0)}"`)}}`));
      const { body } = await shop.call(
        "GET",
        "/wp-limits/_source/1?_source_includes=lookalike.state",
      );
      expect(body.lookalike?.state).toBe(state);
    });

    it("refuses a bulk that names over 10,000 indices, before it looks any up", async () => {
      const lines = bulkOf(
        10_001,
        (at) => ({ delete: { _index: `wp-${at}`, _id: "1" } }),
        () => "",
      );
      const { status, body } = await shop.call("POST", "/_bulk", lines);
      expect([status, body.error.reason]).toEqual([413, "the bulk names over 10000 indices"]);
    });

    it("enriches, and keeps in order, the products that come after 20,000 other items", async () => {
      const release = shop.images.hold(image(1, "last"));
      const refused = { create: { _index: "wp", _id: "1", require_alias: true } };
      const lines =
        bulkOf(
          20_000,
          () => refused,
          () => ({}),
        ) + ndjson({ index: { _id: "last" } }, { image: image(1, "last") });
      const bulk = shop.call("POST", "/wp-a/_bulk?filter_path=errors", gzipSync(lines), {
        "content-encoding": "gzip",
      });
      await vi.waitUntil(() => shop.images.fetchesOf("last"), 30_000);
      const update = shop.call("POST", "/wp-a/_update/last?_source=true", { doc: { n: 1 } });
      await ok(shop.call("PUT", "/wp-a/_doc/unrelated", {}));
      release();
      await bulk;
      expect((await update).body.get._source.lookalike.state).toBe("ready");
    });
  });
});
