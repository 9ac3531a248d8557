import { beforeAll, expect, it } from "vitest";
import { idsOf, ndjson, ok } from "../integration/support/http.ts";
import { useRepairingShop } from "./support.ts";

const { shop, put, post, shows, backfill } = useRepairingShop();
const url = (n) => shop.images.url(n, "copied");
const product = (n) => ({ image: [url(n), url(n + 1)], price: 10.5 });
const copyTo = (index, rest = {}, call = shop.call) =>
  ok(call("POST", "/_reindex?refresh", { source: { index: "copy_0" }, dest: { index }, ...rest }));

beforeAll(async () => {
  await shop.profile("copies", { indices: ["copy_*"], images: ["image"] });
  const items = [0, 2].flatMap((n) => [{ index: { _id: `${n}` } }, product(n)]);
  await post("/copy_0/_bulk?refresh", ndjson(...items));
});

it.each([
  ["is created by the reindex", "copy_1", async () => {}],
  ["was created through the sidecar", "copy_2", (index) => put(`/${index}`)],
  [
    "is strict, and was created past the sidecar",
    "copy_3",
    (index) => {
      const properties = { image: { type: "keyword" }, price: { type: "float" } };
      return ok(shop.direct("PUT", `/${index}`, { mappings: { dynamic: "strict", properties } }));
    },
  ],
])("keeps every image findable, with no fetch, in an index that %s", async (_, index, create) => {
  await create(index);
  await shop.picturedAs("copy_0", "0");
  const fetches = shop.images.fetchesOf("copied");
  expect((await copyTo(index)).body).toMatchObject({ created: 2, failures: [] });
  expect(await shop.picturedAs(index, "2")).toEqual([2, 3]);
  expect(await shop.count(index, "lookalike.state:ready")).toBe(2);
  expect(shop.images.fetchesOf("copied")).toBe(fetches);
});

it("creates no index that no profile covers, or that the reindex itself would not", async () => {
  const body = (index) => ({
    source: { index: "copy_0", query: { match_none: {} } },
    dest: { index },
  });
  await shop.call("POST", "/_reindex", body("uncovered_copy"));
  await shop.call("POST", "/_reindex?require_alias=true", body("copy_no_alias"));
  for (const index of ["uncovered_copy", "copy_no_alias"])
    expect((await shop.direct("HEAD", `/${index}`)).status).toBe(404);
});

it("repairs the images that a reindex's script has changed", async () => {
  await put("/copy_4/_doc/own", product(0));
  const script = { source: "ctx._source.image = params.url", params: { url: url(4) } };
  await copyTo("copy_4", { script });
  await shows("copy_4", "2", 4, { image: url(4), price: 10.5 });
});

it("indexes by a backfill the vectors that were copied where nothing mapped them", async () => {
  await ok(shop.direct("PUT", "/copy_5", { mappings: { dynamic: false } }));
  await copyTo("copy_5", {}, shop.direct);
  expect(await shop.picturedAs("copy_5", "2")).toEqual([]);
  await backfill("copies");
  await shows("copy_5", "2", "2,3", product(2));
});

it("adds the bytes to a copy from an index of the knn dialect, which has none", async () => {
  await put("/copy_6/_doc/own", product(0));
  const source = `for (space in ctx._source.lookalike.private_v1.values()) {
    for (slot in space.values()) { if (slot instanceof Map) slot.remove('vector_bytes'); } }`;
  await copyTo("copy_6", { script: { source } });
  await shows("copy_6", "2", "2,3", product(2));
  const query = { lookalike: { id: "2", k: 2 } };
  expect(idsOf(await post("/copy_6/_search", { query })).sort()).toEqual(["0", "own"]);
});
