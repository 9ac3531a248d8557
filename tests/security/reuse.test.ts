import { beforeAll, describe, expect, it } from "vitest";
import { ndjson, ok } from "../integration/support/http.ts";
import { eventually } from "../integration/support/shop.ts";
import { like, TINY_MODEL, told, useSecuredShop } from "./support/shop.ts";

const { shop, as } = useSecuredShop(TINY_MODEL);
const root = as("superuser");
const THEIRS = "goods-theirs";
const MINE = "goods-mine";
const DATE = "Mon, 01 Jan 2024 00:00:00 GMT";
let made = 0;

beforeAll(async () => {
  const indices = [THEIRS, MINE, "goods-night-*"];
  await shop.profile("rented", { indices, images: ["image"] });
});

const withdraw = (url) =>
  shop.images.answer(url, (_request, response) => response.writeHead(404).end());

async function embeddings() {
  const { text } = await shop.admin("GET", "/_lookalike/metrics");
  return Number(/images_total\{source="product",outcome="embedded"\} (\d+)/.exec(text)?.[1] ?? 0);
}

/** The URL of a new product in `index`, which the tenants' roles hide. */
async function stocked(index = THEIRS, answer = undefined) {
  const url = shop.images.url(0, `made=${++made}`);
  if (answer) shop.images.answer(url, answer);
  await ok(root("PUT", `/${index}/_doc/${made}?refresh`, { image: url, lot: 1 }));
  return url;
}

/** What a product ends up with. With no wait, that is the worker's doing. */
async function written(user, url, { wait = "50", index = MINE } = {}) {
  const id = ++made;
  const call = as(user, { "lookalike-wait": wait });
  await ok(call("PUT", `/${index}/_doc/${id}?refresh`, { image: url, lot: 0 }));
  return eventually(async () => {
    const { lookalike } = (await root("GET", `/${index}/_source/${id}`)).body;
    return lookalike.state !== "pending" && lookalike;
  });
}

describe("a withdrawn image of another index", () => {
  it.each([
    ["no right there", "renter"],
    ["only the right to write there", "writer"],
    ["document-level security there", "renter_of_rows"],
    ["field-level security there", "renter_of_fields"],
  ])("reaches no write, worker or search of a caller with %s", async (_what, user) => {
    const url = await stocked();
    withdraw(url);
    for (const wait of ["50", "0"])
      expect((await written(user, url, { wait })).error).toContain("HTTP 404");
    // The failed product has the URL, and its reader can see that.
    await root("POST", `/${MINE}/_refresh`);
    expect((await as("renter")("POST", `/${MINE}/_search`, like({ url }))).text).toContain("404");
  });

  it("does not outlive that index for them", async () => {
    const url = await stocked("goods-night-0");
    await ok(root("DELETE", "/goods-night-0"));
    withdraw(url);
    for (const user of ["renter", "renter_of_rows", "renter_of_fields"])
      expect((await written(user, url)).error).toContain("HTTP 404");
  });

  it("is not brought by a backfill or a refresh", async () => {
    const url = await stocked();
    withdraw(url);
    await written("renter", url);
    for (const type of ["backfill", "refresh"]) {
      expect((await shop.runJob({ type, profile: "rented", index: MINE })).state).toBe("done");
      expect((await root("GET", `/${MINE}/_source/${made}`)).body.lookalike.state).toBe("failed");
    }
  });

  it("is not vouched for by an older file in its place", async () => {
    const url = await stocked(THEIRS, (_request, response) =>
      response.writeHead(200, { "last-modified": DATE }).end(shop.images.drawings[0]),
    );
    shop.images.answer(url, ({ headers }, response) =>
      response.writeHead(headers["if-modified-since"] ? 304 : 200).end("withdrawn"),
    );
    expect((await written("renter", url)).state).toBe("failed");
  });

  it("still serves its own index, whoever writes", async () => {
    const url = await stocked();
    withdraw(url);
    expect((await written("writer", url, { index: THEIRS })).state).toBe("ready");
  });
});

const answeringWithEtag = (statuses) => (request, response) => {
  statuses.push(request.headers["if-none-match"] === '"1"' ? 304 : 200);
  response.writeHead(statuses.at(-1), { etag: '"1"' }).end(shop.images.drawings[0]);
};

describe("a live image of another index", () => {
  it.each(["50", "0"])("costs one conditional GET and no inference, waiting %s s", async (wait) => {
    const statuses = [];
    const url = await stocked(THEIRS, answeringWithEtag(statuses));
    const before = await embeddings();
    for (const user of ["renter", "writer"])
      expect((await written(user, url, { wait })).state).toBe("ready");
    expect((await written("writer", url, { index: THEIRS })).state).toBe("ready");
    expect([statuses, await embeddings()]).toEqual([[200, 304], before]);
  });

  it("costs a download and no inference where its host gives no ETag", async () => {
    const url = await stocked();
    const before = await embeddings();
    expect((await written("renter", url)).state).toBe("ready");
    expect([shop.images.fetchesOf(url), await embeddings()]).toEqual([2, before]);
  });
});

describe("a rebuild by a caller who may read the old index", () => {
  const urls = () => [1, 2, 3].map((n) => shop.images.url(n, "nightly"));
  async function build(index) {
    const lines = urls().flatMap((image) => [{ index: {} }, { image, lot: 0 }]);
    await ok(as("builder")("POST", `/${index}/_bulk?refresh`, ndjson(...lines)));
    const ready = await root("GET", `/${index}/_count?q=lookalike.state:ready`);
    return [ready.body.count, shop.images.fetchesOf("nightly"), await embeddings()];
  }

  it("costs no fetch and no inference, even once that index is gone", async () => {
    const first = await build("goods-night-1");
    expect(first.slice(0, 2)).toEqual([3, 3]);
    expect(await build("goods-night-2")).toEqual(first);
    await ok(root("DELETE", "/goods-night-1,goods-night-2"));
    expect(await build("goods-night-3")).toEqual(first);
  });

  it("makes the new index a holder, for a writer who may read neither", async () => {
    const url = await stocked("goods-night-4");
    await written("builder", url, { index: "goods-night-5" });
    withdraw(url);
    expect((await written("writer", url, { index: "goods-night-5" })).state).toBe("ready");
  });

  it("leaves its images in the cache for a shopper who sees only part of the new one", async () => {
    const reply = await as("tenant")("POST", "/goods-night-3/_search", like({ url: urls()[0] }));
    expect([reply.status, told(reply).worked]).toEqual([200, []]);
  });
});

describe("with nothing in the cache", () => {
  beforeAll(() => shop.start({ LOOKALIKE_IMAGE_CACHE_ENTRIES: "1" }));

  it("the worker takes another index's vector only once its host has vouched for it", async () => {
    const statuses = [];
    const [live, dead] = [await stocked(THEIRS, answeringWithEtag(statuses)), await stocked()];
    await stocked();
    withdraw(dead);
    const before = await embeddings();
    expect((await written("renter", dead, { wait: "0" })).error).toContain("HTTP 404");
    expect((await written("renter", live, { wait: "0" })).state).toBe("ready");
    expect([statuses, await embeddings()]).toEqual([[200, 304], before]);
  });

  it("the worker still takes a vector from the same index", async () => {
    const url = await stocked();
    await stocked();
    withdraw(url);
    expect((await written("writer", url, { wait: "0", index: THEIRS })).state).toBe("ready");
  });
});
