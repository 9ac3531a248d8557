import { expect, it } from "vitest";
import { idsOf, ndjson, ok } from "../integration/support/http.ts";
import { useRepairingShop } from "./support.ts";

const { shop, put, post, shows, backfill } = useRepairingShop();
const url = (n) => shop.images.url(n);

it("creates an index from its template, even a strict one", async () => {
  const mappings = { dynamic: "strict", properties: { image: { type: "keyword" } } };
  const template = { settings: { number_of_shards: 2 }, mappings, aliases: { templated: {} } };
  await put("/_index_template/templated", { index_patterns: ["templated_*"], template });
  await shop.profile("templated", { indices: ["templated_*"], images: ["image"] });
  await put("/templated_1/_doc/1", { image: url(1) });
  expect(await shop.picturedAs("templated", "1")).toEqual([1]);
  expect((await shop.call("PUT", "/templated_1/_doc/2", { image: url(1), other: 1 })).status).toBe(
    400,
  );
});

it("searches a data stream across rollovers, and finishes and repairs its older indices", async () => {
  await put("/_index_template/stream", { index_patterns: ["stream"], data_stream: {} });
  await shop.profile("stream", { images: ["image"] });
  const event = (n, query = "") => ({
    "@timestamp": "2026-01-01",
    image: shop.images.url(n, query),
  });
  const create = (id, document, call = shop.call, headers = {}) =>
    ok(call("POST", "/stream/_bulk?refresh", ndjson({ create: { _id: id } }, document), headers));

  await create("first", event(0));
  const release = shop.images.hold(event(1, "slow").image);
  await create("slow", event(1, "slow"), shop.call, { "lookalike-wait": "0" });
  await create("direct", event(2), shop.direct);
  await ok(shop.direct("POST", "/stream/_rollover"));
  await create("later", event(3));
  release();

  await shows("stream", "slow", 1, event(1, "slow"));
  await backfill("stream");
  await shows("stream", "direct", 2, event(2));
  const script = { source: "ctx._source.image = params.url", params: { url: url(4) } };
  await post("/stream/_update_by_query", { query: { ids: { values: ["first"] } }, script });
  await shows("stream", "first", 4, event(4));
  const found = await post("/stream/_search", { query: { lookalike: { url: url(3) } } });
  expect(idsOf(found)[0]).toBe("later");
  expect(found.body.hits.total.value).toBe(4);
  expect(found.text).not.toContain("private");
});
