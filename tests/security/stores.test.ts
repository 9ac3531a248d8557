import { beforeAll, expect, it } from "vitest";
import { idsOf, ok } from "../integration/support/http.ts";
import { eventually } from "../integration/support/shop.ts";
import { like, TINY_MODEL, told, useSecuredShop } from "./support/shop.ts";

const KEY = "key-of-the-store";
const { shop, as } = useSecuredShop(TINY_MODEL);
const root = as("superuser");
const shopper = as("tenant", { cookie: "session=1" });
const stored = (n) => shop.images.url(n);
const heard = [];

beforeAll(async () => {
  const { host, drawings, answer } = shop.images;
  await shop.start({
    LOOKALIKE_IMAGE_HEADERS: JSON.stringify({
      [`http://${host}`]: { profiles: ["goods-stored"], headers: { "X-Key": KEY } },
    }),
  });
  for (const n of [0, 1, 2]) {
    answer(stored(n), ({ headers }, response) => {
      heard.push(headers);
      // A careless store quotes the request.
      if (headers["x-key"] !== KEY) response.writeHead(403).end(JSON.stringify(headers));
      else response.end(drawings[n]);
    });
  }
  answer(stored("broken"), ({ headers }, response) =>
    response.writeHead(500, headers["x-key"]).end(JSON.stringify(headers)),
  );
  await shop.profile("goods-stored", { images: ["image"] });
  for (const [id, lot] of [
    [0, 0],
    [1, 1],
    ["broken", 0],
  ])
    await ok(root("PUT", `/goods-stored/_doc/${id}?refresh`, { image: stored(id), lot }));
});

const search = (clause) => shopper("POST", "/goods-stored/_search", like(clause));
const analyze = (url, index = "goods-stored") =>
  shopper("POST", `/${index}/_lookalike/analyze`, { url });

it("opens the store for a product that the caller can read", async () => {
  const crop = { left: 0, top: 0, width: 0.5, height: 1 };
  expect(idsOf(await ok(search({ url: stored(0), crop })))).toEqual(["0"]);
  await ok(analyze(stored(0)));
});

it("opens it for no hidden product, and for no other file", async () => {
  for (const ask of [analyze, (url) => search({ url })]) {
    const hidden = await ask(stored(1));
    expect(hidden.text).toContain("HTTP 403");
    expect(told(hidden)).toEqual(told(await ask(stored(2))));
  }
});

it("is not opened by a redirect from another host", async () => {
  const url = shop.otherImages.url("moved");
  shop.otherImages.answer(url, (_request, response) =>
    response.writeHead(302, { location: stored(2) }).end(),
  );
  await ok(root("PUT", "/goods-stored/_doc/moved", { image: url }));
  expect((await root("GET", "/goods-stored/_source/moved")).text).toContain("HTTP 403");
});

it("stays shut to a profile that it is not bound to: a write, the worker, a job or a search", async () => {
  await shop.profile("goods-unbound", { images: ["image"] });
  const before = heard.length;
  const errorOf = async (id) =>
    (await root("GET", `/goods-unbound/_source/${id}`)).body.lookalike.error;
  for (const wait of ["50", "0"]) {
    const writer = as("writer", { "lookalike-wait": wait });
    await ok(writer("PUT", `/goods-unbound/_doc/${wait}?refresh`, { image: stored(1), lot: 0 }));
    expect(await eventually(() => errorOf(wait))).toContain("HTTP 403");
  }
  expect((await shop.runJob({ type: "backfill", profile: "goods-unbound" })).state).toBe("done");
  expect(await errorOf("0")).toContain("HTTP 403");
  // The caller can read a product with this image, but not one of the store's profile.
  for (const index of ["goods-unbound", "goods-unbound,goods-stored"])
    expect((await analyze(stored(1), index)).text).toContain("HTTP 403");
  expect(heard.length).toBeGreaterThan(before);
  expect(heard.slice(before).filter((headers) => headers["x-key"])).toEqual([]);
});

it("opens for the worker of its profile, and for an admin's thumbnail", async () => {
  const writer = as("writer", { "lookalike-wait": "0" });
  await ok(writer("PUT", "/goods-stored/_doc/later?refresh", { image: stored(2), lot: 1 }));
  const stateOf = async () =>
    (await root("GET", "/goods-stored/_source/later")).body.lookalike.state;
  await eventually(async () => (await stateOf()) !== "pending");
  expect(await stateOf()).toBe("ready");
  await ok(shop.admin("POST", "/_lookalike/thumbnails", { url: stored(2) }));
});

it("lends a template's key only for a product that the caller can read", async () => {
  const url_template = `http://${shop.otherImages.host}/{value}.jpg?key=of-the-template`;
  await shop.profile("goods-keyed", { images: ["image"], url_template });
  for (const lot of [0, 1])
    await ok(root("PUT", `/goods-keyed/_doc/${lot}?refresh`, { image: `${lot}`, lot }));
  await ok(analyze("0", "goods-keyed"));
  const hidden = await analyze("1", "goods-keyed");
  expect(hidden.status).toBe(404);
  expect(told(hidden)).toEqual(told(await analyze("2", "goods-keyed")));
  expect(shop.otherImages.fetchesOf("/2.jpg")).toBe(0);
});

it("sends the store nothing of a caller's, and shows its key to nobody", async () => {
  expect(heard.length).toBeGreaterThan(0);
  expect(heard.filter(({ authorization, cookie }) => authorization ?? cookie)).toEqual([]);
  const replies = await Promise.all([
    root("GET", "/goods-stored/_source/broken"),
    analyze(stored("broken")),
    ...["changes", "metrics", "profiles", "profiles/goods-stored/failures"].map((path) =>
      ok(shop.admin("GET", `/_lookalike/${path}`)),
    ),
  ]);
  for (const reply of replies.slice(0, 2)) expect(reply.text).toContain("HTTP 500");
  expect([...replies.map(({ text }) => text), ...shop.logged].join()).not.toContain(KEY);
});
