import { beforeAll, expect, it } from "vitest";
import { idsOf, ndjson } from "../integration/support/http.ts";
import { eventually } from "../integration/support/shop.ts";
import { useRepairingShop } from "./support.ts";

const { shop, put, post, shows, backfill } = useRepairingShop();
const url = (n) => shop.images.url(n);
const setImage = (n) => ({
  source: "ctx._source.image = params.url; ctx._source.stock = 7",
  params: { url: url(n) },
});

beforeAll(async () => {
  await shop.profile("scripted", { images: ["image"] });
  await put("/scripted/_doc/first", { image: url(0) });
  await backfill("scripted");
});

it("repairs an image that a scripted update has changed, alone or in a bulk", async () => {
  for (const id of ["alone", "bulk"]) await put(`/scripted/_doc/${id}`, { image: url(0), id });
  await post("/scripted/_update/alone", { script: setImage(1) });
  await post("/scripted/_bulk", ndjson({ update: { _id: "bulk" } }, { script: setImage(2) }));
  await shows("scripted", "alone", 1, { image: url(1), id: "alone", stock: 7 });
  await shows("scripted", "bulk", 2, { image: url(2), id: "bulk", stock: 7 });
});

it("enriches an upsert at once, and a scripted upsert afterwards", async () => {
  await post("/scripted/_update/plain", { script: setImage(1), upsert: { image: url(3) } });
  expect(await shop.picturedAs("scripted", "plain")).toEqual([3]);
  const scripted = { script: setImage(4), scripted_upsert: true };
  await post("/scripted/_update/empty", { ...scripted, upsert: {} });
  await post("/scripted/_update/overruled", { ...scripted, upsert: { image: url(3) } });
  for (const id of ["empty", "overruled"])
    await shows("scripted", id, 4, { image: url(4), stock: 7 });
});

it("keeps vectors through an update by query, and follows the images that it changes or removes", async () => {
  for (const id of ["kept", "changed", "removed"])
    await put(`/scripted/_doc/${id}?refresh`, { image: url(0) });
  const byQuery = (id, script) =>
    post("/scripted/_update_by_query?refresh", { query: { ids: { values: [id] } }, script });
  await byQuery("kept", "ctx._source.price = 5");
  expect(await shop.picturedAs("scripted", "kept")).toEqual([0]);
  await byQuery("changed", setImage(1));
  await byQuery("removed", "ctx._source.remove('image'); ctx._source.gone = true");
  await shows("scripted", "changed", 1, { image: url(1), stock: 7 });
  await shows("scripted", "removed", "", { gone: true });
});

it("loses no scripted increment that races with the repair", async () => {
  await put("/scripted/_doc/raced", { image: url(0), count: 0 });
  const source = "ctx._source.count++; ctx._source.image = params.url";
  const rounds = 30;
  for (let round = 1; round <= rounds; round++) {
    const script = { source, params: { url: url(round % 4) } };
    await post("/scripted/_update/raced?retry_on_conflict=5&refresh", { script });
    await shop.picturedAs("scripted", "raced");
  }
  await shows("scripted", "raced", 2, { image: url(2), count: rounds });
});

it.each([
  ["too short", "AAAA"],
  ["no number", Buffer.alloc(384 * 4, 0xff).toString("base64")],
])("searches on when a script has left bytes that are %s, and mends them", async (_, bytes) => {
  await put("/scripted/_doc/damaged", { image: url(1) });
  const source = `for (space in ctx._source.lookalike.private_v1.values()) {
    if (space?.image_0 != null) space.image_0.vector_bytes = params.bytes; }`;
  await shop.start({ LOOKALIKE_REPAIR_SECONDS: "0" });
  await post("/scripted/_update/damaged?refresh", { script: { source, params: { bytes } } });
  const query = { lookalike: { url: url(1), filter: { ids: { values: ["first", "damaged"] } } } };
  const found = await post("/scripted/_search", { query });
  expect(idsOf(found)).toEqual(["first", "damaged"]);
  expect(found.body.hits.hits[1]._score).toBe(0);
  await shop.start();
  await eventually(async () => `${await shop.picturedAs("scripted", "damaged")}` === "1");
});
