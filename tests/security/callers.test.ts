import { beforeAll, describe, expect, it } from "vitest";
import { idsOf, ndjson, ok } from "../integration/support/http.ts";
import { basic, serviceToken, TRACES } from "./support/accounts.ts";
import { like, told, useSecuredShop } from "./support/shop.ts";

const { shop, as, sending } = useSecuredShop();
const root = as("superuser");
const image = (...parts) => shop.images.url(...parts);
const stateOf = async (index, id) =>
  (await root("GET", `/${index}/_source/${id}`)).body.lookalike?.state;
const pointInTime = async (call, index) => ({
  id: (await ok(call("POST", `/${index}/_pit?keep_alive=5m`))).body.id,
});

beforeAll(async () => {
  const indices = ["goods", "goods-new", "goods-never", "goods-blind", "goods-dated-*", TRACES];
  await shop.profile("goods", { indices, images: ["image"] });
  await shop.profile("merger", { indices: ["goods-vault"], vector: { field: "v", dims: 2 } });
  await ok(as("writer")("PUT", "/goods/_doc/open", { image: image(0), open: true }));
  await ok(as("writer")("PUT", "/goods/_doc/secret?refresh", { image: image(1), open: false }));
  await ok(root("PUT", "/goods/_alias/goods-public", { filter: { term: { open: true } } }));
  await ok(root("PUT", "/goods-vault/_doc/1?refresh", { v: [1, 2] }));
  await ok(as("stranger")("PUT", "/other/_doc/1?refresh", {}));
  await ok(as("stranger")("PUT", "/other-empty"));
});

describe("a caller with the right", () => {
  it.each([
    ["a password", as("reader")],
    ["run-as", as("agent", { "es-security-runas-user": "reader" })],
    [
      "secondary credentials too",
      as("reader", { "es-secondary-authorization": basic("stranger") }),
    ],
  ])("is served with %s", async (_how, call) => {
    const hits = await ok(call("POST", "/goods/_search", like({ url: image(1) })));
    expect(idsOf(hits)).toEqual(["secret", "open"]);
    await ok(call("POST", "/goods/_lookalike/analyze", { url: image(1) }));
  });

  it("is served with a service token", async () => {
    const call = sending({ authorization: serviceToken() });
    await ok(call("PUT", `/${TRACES}/_doc/1?refresh`, { image: image(0) }));
    expect(idsOf(await ok(call("POST", `/${TRACES}/_search`, like({ url: image(0) }))))).toEqual([
      "1",
    ]);
  });

  it("is served through a point in time", async () => {
    const pit = await pointInTime(as("member"), "goods");
    const hits = await ok(as("member")("POST", "/_search", { pit, ...like({ url: image(1) }) }));
    expect(idsOf(hits)).toEqual(["open"]);
  });

  it("gets from a pattern only the profiles that they can read", async () => {
    const search = (clause) =>
      as("reader")("POST", "/go*/_search", like({ id: "open", ...clause }));
    expect(idsOf(await ok(search({})))).toEqual(["secret"]);
    expect(told(await search({ profile: "merger" }), "merger")).toEqual(
      told(await search({ profile: "absent" }), "absent"),
    );
    expect((await root("POST", "/go*/_search", like({ id: "open" }))).text).toContain("[merger]");
  });

  it("creates an index only when the caller's own write would", async () => {
    await ok(as("appender")("PUT", "/goods-new/_create/1", { image: image(0) }));
    expect(await stateOf("goods-new", "1")).toBe("ready");
    const dated = await ok(
      as("writer")("PUT", `/${encodeURIComponent("<goods-dated-{now/d}>")}/_doc/1`, {
        image: image(0),
      }),
    );
    expect(await stateOf(dated.body._index, "1")).toBe("ready");
    expect((await as("no_creator")("PUT", "/goods-never/_doc/1", { image: image(0) })).status).toBe(
      403,
    );
    expect((await as("superuser")("HEAD", "/goods-never")).status).toBe(404);
  });

  it("updates images for a caller who cannot read", async () => {
    const write = as("writer");
    await ok(write("PUT", "/goods-blind/_doc/1", { image: [image("gone"), image(3)] }));
    await ok(write("POST", "/goods-blind/_update/1?refresh", { doc: { image: image(4) } }));
    const best = async (n) =>
      (await as("superuser")("POST", "/goods-blind/_search", like({ url: image(n) }))).body.hits
        .hits[0];
    expect((await best(4))._source.lookalike).toMatchObject({ state: "ready" });
    expect((await best(4))._score).toBeCloseTo(1, 4);
    expect((await best(3))._score).toBeLessThan(0.99);
  });
});

describe("a caller without the right", () => {
  const embedded = async () =>
    (await shop.admin("GET", "/_lookalike/metrics")).text.match(/^lookalike_image\w+_total.*/gm);
  const reads = (call, index, url) => [
    call("POST", `/${index}/_search`, like({ url })),
    call("POST", `/${index}/_search`, like({ image: shop.images.drawings[3].toString("base64") })),
    call("POST", `/${index}/_search`, like({ text: "red" })),
    call("POST", `/${index}/_search`, like({ id: "secret", model: "none" })),
    call("POST", `/${index}/_count`, like({ url, mode: "goes_with" })),
    call("POST", `/${index}/_lookalike/analyze`, { url }),
    call("POST", `/${index}/_lookalike/outfit`, { ids: ["open", "secret"] }),
    call("GET", `/${index}/_lookalike/brands/any`),
  ];

  it.each([
    ["rights on another index", as("stranger"), 403],
    ["no credentials", sending({}), 401],
    ["a wrong password", sending({ authorization: basic("reader", "wrong") }), 401],
    ["an unknown API key", sending({ authorization: `ApiKey ${btoa("id:secret")}` }), 401],
    ["a wrong service token", sending({ authorization: serviceToken("not-the-secret") }), 401],
    ["the right to run as a reader, unused", as("agent"), 403],
    ["run-as to a stranger", as("agent", { "es-security-runas-user": "stranger" }), 403],
    ["run-as that is not granted", as("stranger", { "es-security-runas-user": "reader" }), 403],
    [
      "a reader's secondary credentials",
      as("stranger", { "es-secondary-authorization": basic("reader") }),
      403,
    ],
  ])("causes no fetch and no inference with %s", async (_what, call, status) => {
    // Grants that are fresh in the cache.
    for (const granted of [as("reader"), as("agent", { "es-security-runas-user": "reader" })])
      await ok(granted("POST", "/goods/_search", like({ id: "open" })));
    const before = await embedded();
    const url = image(2, "forbidden");
    const names = [
      "goods",
      "goo*",
      "_all",
      "other,goods",
      "oth*,goods",
      "other-x,goods-dated-1",
      "%2F%23%2F,goods",
    ];
    const replies = await Promise.all([
      ...names.flatMap((index) => reads(call, index, url)),
      call("PUT", "/goods/_doc/1", { image: url }),
      call("POST", "/goods/_update/open", { doc: { image: url } }),
    ]);
    expect(replies.filter((reply) => reply.status !== status).map(({ text }) => text)).toEqual([]);
    if (status === 401) expect(replies[0].headers["www-authenticate"]).toMatch(/Basic/);
    await call("POST", "/_msearch", ndjson({ index: "goods" }, like({ url })));
    await call("POST", "/_bulk", ndjson({ index: { _index: "goods" } }, { image: url }));
    expect(shop.images.fetchesOf(url)).toBe(0);
    expect(before).not.toBeNull();
    expect(await embedded()).toEqual(before);
  });

  it("causes none with the wrong privilege", async () => {
    const url = image(2, "misprivileged");
    const replies = await Promise.all([
      as("reader")("PUT", "/goods/_doc/1", { image: url }),
      as("appender")("PUT", "/goods/_doc/open", { image: url }),
      ...reads(as("writer"), "goods", url),
    ]);
    expect(new Set(replies.map(({ status }) => status))).toEqual(new Set([403]));
    expect(shop.images.fetchesOf(url)).toBe(0);
  });

  it("causes none through a point in time", async () => {
    const url = image(2, "pinned");
    const stranger = as("stranger");
    const runtime_mappings = { _index: { type: "keyword" } };
    for (const [owner, index] of [
      [stranger, "other-empty"],
      [stranger, "other"],
      [root, "goods"],
    ]) {
      const pit = await pointInTime(owner, index);
      for (const more of [{}, { runtime_mappings }]) {
        const reply = await stranger("POST", "/_search", { pit, ...more, ...like({ url }) });
        expect(reply.status).toBeGreaterThanOrEqual(400);
        expect(reply.text).not.toMatch(/merger|vault/);
      }
    }
    expect(shop.images.fetchesOf(url)).toBe(0);
  });

  it.each(["%", "%*", "other,%"])("cannot tell a covered index from none in %s", async (form) => {
    const ask = async (name) => {
      const replies = reads(as("stranger"), form.replace("%", name), image(0));
      return (await Promise.all(replies)).map((reply) => told(reply, name));
    };
    expect(await ask("goods")).toEqual(await ask("nowhere"));
  });

  it("cannot tell a covered index from another by a write or a plain search", async () => {
    await ok(root("PUT", "/uncovered/_doc/1", {}));
    const ask = async (name) => [
      told(await as("stranger")("PUT", `/${name}/_doc/1`, { image: image(0) }), name),
      told(await as("stranger")("GET", `/${name}/_search`), name),
    ];
    expect(await ask("goods")).toEqual(await ask("uncovered"));
  });
});

describe.each([
  ["a filtered alias", "guest", "goods-public"],
  ["document-level security", "member", "goods"],
])("a product hidden by %s", (_how, user, index) => {
  const search = (clause) => as(user)("POST", `/${index}/_search`, like(clause));

  it("is no hit, and no example", async () => {
    expect(idsOf(await search({ url: image(1), exact: true }))).toEqual(["open"]);
    for (const clauseOf of [
      (id) => ({ id }),
      (id) => ({ like: [{ id: "open" }], unlike: [{ id }] }),
    ]) {
      const hidden = await search(clauseOf("secret"));
      expect(hidden.status).toBe(404);
      expect(told(hidden, "secret")).toEqual(told(await search(clauseOf("absent")), "absent"));
    }
  });

  it("does not show through the products' cache or another caller's search", async () => {
    const [withdrawn, unknown] = [image(4, `${user}-a`), image(4, `${user}-b`)];
    await ok(root("PUT", `/goods/_doc/${user}?refresh`, { image: withdrawn, open: false }));
    await ok(root("POST", "/goods/_search", like({ url: withdrawn })));
    await ok(root("POST", "/goods/_search", like({ url: unknown })));
    for (const url of [withdrawn, unknown])
      shop.images.answer(url, (_request, response) => response.writeHead(404).end());
    for (const url of [withdrawn, unknown])
      expect((await search({ url })).text).toContain("HTTP 404");
    await ok(root("DELETE", `/goods/_doc/${user}?refresh`));
    // A product that they can see needs no download.
    expect(told(await ok(search({ url: image(0) }))).worked).toEqual([]);
  });
});

it("gives no vector by id where field-level security hides it", async () => {
  const reply = await as("blinkered")("POST", "/goods/_search", like({ id: "open" }));
  expect(reply.body.error.type).toBe("lookalike_no_vector");
});
