import { expect, it } from "vitest";
import { ndjson } from "../integration/support/http.ts";
import { useRepairingShop } from "./support.ts";

const { shop, put, post, shows, backfill } = useRepairingShop();
const url = (n) => shop.images.url(n);
const pipeline = (name, ...processors) => put(`/_ingest/pipeline/${name}`, { processors });
const COUNT_RUNS = { script: { source: "ctx.runs = (ctx.runs ?: 0) + 1" } };

async function adopted(index, settings) {
  await shop.profile(index, { images: ["image"] });
  await put(`/${index}`, { settings });
  await backfill(index);
}

it.each(["default_pipeline", "final_pipeline"])(
  "finds an image that a %s sets, and does not run the pipeline again",
  async (setting) => {
    const value = url("{{{sku}}}");
    await pipeline(setting, { set: { field: "image", value } }, COUNT_RUNS);
    await adopted(setting, { [setting]: setting });
    await put(`/${setting}/_doc/bare`, { sku: 1 });
    await post(
      `/${setting}/_bulk`,
      ndjson({ index: { _id: "overruled" } }, { sku: 2, image: url(0) }),
    );
    await shows(setting, "bare", 1, { sku: 1, image: url(1), runs: 1 });
    await shows(setting, "overruled", 2, { sku: 2, image: url(2), runs: 1 });
  },
);

it("follows a pipeline that renames a field to the image field, or away from it", async () => {
  await pipeline("to-image", { rename: { field: "photo", target_field: "image" } });
  await pipeline("from-image", { rename: { field: "image", target_field: "photo" } });
  await adopted("renamed");
  await put("/renamed/_doc/to?pipeline=to-image", { photo: url(3) });
  await put("/renamed/_doc/from?pipeline=from-image", { image: url(3) });
  await shows("renamed", "to", 3, { image: url(3) });
  await shows("renamed", "from", "", { photo: url(3) });
});

it("keeps a product findable in the index that a pipeline sends it to", async () => {
  await pipeline("by-season", { set: { field: "_index", value: "season_{{{season}}}" } });
  await shop.profile("seasons", { indices: ["season_*"], images: ["image"] });
  await put("/season_summer");
  await put("/season_any/_doc/1?pipeline=by-season", { season: "summer", image: url(1) });
  expect(await shop.picturedAs("season_summer", "1")).toEqual([1]);

  const lookalike = { dynamic: false, properties: { private_v1: { type: "object" } } };
  const mappings = { properties: { lookalike } };
  await put("/_index_template/seasons", { index_patterns: ["season_*"], template: { mappings } });
  const winter = { season: "winter", image: url(2) };
  await put("/season_any/_doc/2?pipeline=by-season", winter);
  await backfill("seasons");
  await shows("season_winter", "2", 2, winter);
});

it("stores a product that a pipeline sends to an unprepared index, and names the trouble", async () => {
  await pipeline("astray", { set: { field: "_index", value: "astray_new" } });
  await shop.profile("astray", { indices: ["astray_*"], images: ["image"] });
  await put("/astray_old/_doc/1?pipeline=astray", { image: url(1) });
  const { headers } = await put("/astray_new/_doc/2", { image: url(2) });
  expect(headers.warning).toMatch(/mapping of \[astray_new\] cannot take the \[lookalike\] fields/);
  expect(await shop.count("astray_new", "_exists_:image")).toBe(2);
});
