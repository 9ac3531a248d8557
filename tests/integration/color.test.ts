import { beforeAll, describe, expect, test } from "vitest";
import { shirt } from "../color/shirts.ts";
import { MAIN_VERSIONS } from "./support/engines.ts";
import { ndjson, ok } from "./support/http.ts";
import { eventually, useShop } from "./support/shop.ts";

const CLOTHS = {
  red: "#c8202c",
  red2: "#b81c24",
  red3: "#d02830",
  blue: "#2a5fb0",
  green: "#2f8552",
};

describe.each(MAIN_VERSIONS)("color tags on %s", (version) => {
  const shop = useShop(version);
  const photo = (name, query) => shop.images.url(name, query);
  beforeAll(async () => {
    for (const [name, cloth] of Object.entries(CLOTHS)) {
      const bytes = await shirt({ cloth, backdrop: "#ffffff" }).jpeg().toBuffer();
      for (const query of ["", "v=2"])
        shop.images.answer(photo(name, query), (_, response) => response.end(bytes));
    }
  });
  const put = (path, document) => ok(shop.call("PUT", path, document));
  const tagOf = async (path) => (await ok(shop.call("GET", path))).body._source.lookalike?.color;

  test("a shop filters and facets on the tag, and analyze gives the same one", async () => {
    await shop.profile("hues", { images: ["image"] });
    const lines = Object.keys(CLOTHS).flatMap((name) => [
      { index: { _id: name } },
      { image: photo(name) },
    ]);
    await ok(
      shop.call(
        "POST",
        "/hues/_bulk?refresh",
        ndjson(...lines, { index: {} }, { image: photo("page") }),
      ),
    );
    const { body } = await shop.call("POST", "/hues/_search", {
      query: { lookalike: { url: photo("red") } },
      post_filter: { term: { "lookalike.color": "blue" } },
      aggs: { colors: { terms: { field: "lookalike.color" } } },
    });
    expect(body.hits.hits.map(({ _source }) => _source.lookalike)).toEqual([
      { state: "ready", color: "blue" },
    ]);
    expect(
      body.aggregations.colors.buckets.map(({ key, doc_count }) => `${key} ${doc_count}`),
    ).toEqual(["red 3", "blue 1", "green 1"]);

    const analyze = async (request) =>
      (await ok(shop.call("POST", "/hues/_lookalike/analyze", request))).body.color;
    const color = await analyze({ url: photo("green") });
    expect(color).toMatchObject({
      name: "green",
      palette: [{ hex: expect.stringMatching(/^#[23].8.5.$/) }],
    });
    expect(color.confidence).toBeGreaterThan(0.6);
    const corner = await analyze({
      url: photo("green"),
      crop: { left: 0, top: 0, width: 0.1, height: 0.1 },
    });
    expect(corner.palette).toEqual([{ hex: "#ffffff", share: 1 }]);
  });

  test("the tag follows the photos through updates and pending writes", async () => {
    await shop.profile("album", { images: ["image", "gallery"] });
    const update = async (doc) => {
      await ok(shop.call("POST", "/album/_update/1", { doc }));
      return tagOf("/album/_doc/1");
    };
    await put("/album/_doc/1", { image: photo("blue"), lookalike: { color: "forged" } });
    expect(await tagOf("/album/_doc/1")).toBe("blue");
    expect(await update({ gallery: photo("red") })).toBeUndefined();
    expect(await update({ gallery: ["red", "red2", "red3"].map((name) => photo(name)) })).toBe(
      "red",
    );
    expect(await update({ price: 5 })).toBe("red");
    expect(await update({ gallery: null })).toBe("blue");

    const release = shop.images.hold(photo("green", "v=2"));
    const later = { doc: { image: photo("green", "v=2") } };
    await ok(shop.call("POST", "/album/_update/1", later, { "lookalike-wait": "0" }));
    expect(await tagOf("/album/_doc/1")).toBeUndefined();
    release();
    await eventually(async () => (await tagOf("/album/_doc/1")) === "green");
    expect(await update({ image: null })).toBeUndefined();
  });

  test("a new threshold re-tags stored products, with no fetch and an empty cache", async () => {
    await shop.profile("sure", { images: ["image"] });
    await put("/sure/_doc/one?routing=a", { image: photo("red"), price: 10.5 });
    await put("/sure/_doc/mixed", {
      image: [photo("red"), photo("red2"), photo("blue"), photo("green")],
    });
    const tags = () =>
      Promise.all(["one?routing=a", "mixed"].map((id) => tagOf(`/sure/_doc/${id}`)));
    expect(await tags()).toEqual(["red", undefined]);
    await shop.start({ LOOKALIKE_PRIVATE_IMAGE_HOSTS: "", LOOKALIKE_IMAGE_CACHE_ENTRIES: "1" });

    const change = async (color_threshold) => {
      const { body } = await shop.profile("sure", { images: ["image"], color_threshold });
      return (await shop.finished(body.retag_job)).result;
    };
    expect(await change(0)).toMatchObject({ documents: 2, written: 1, skipped: 0 });
    expect(await tags()).toEqual(["red", "red"]);
    expect(await change(1)).toMatchObject({ written: 2 });
    expect(await shop.count("sure", "lookalike.color:*")).toBe(0);
    await change(undefined);
    expect(await tags()).toEqual(["red", undefined]);
    expect((await shop.profile("sure", { images: ["image"] })).body.retag_job).toBeUndefined();
    const { body } = await shop.call("POST", "/sure/_search", {
      query: { lookalike: { id: "mixed" } },
    });
    expect(body.hits.hits).toMatchObject([{ _source: { price: 10.5 } }]);
    await shop.start();
  });

  test("a correction outlasts writes, re-tagging, a rebuild and a restart", async () => {
    const definition = { indices: ["fix_*"], images: ["image"] };
    await shop.profile("fix", definition);
    const path = `/_lookalike/profiles/fix/color/corrections/${encodeURIComponent("a/1 é")}`;
    const [first, rebuilt, other] = ["fix_1", "fix_2", "fix_other"].map(
      (index) => `/${index}/_doc/${encodeURIComponent("a/1 é")}?routing=r`,
    );
    await put(first, { image: photo("red") });
    expect((await ok(shop.admin("PUT", path, { color: " Pink " }))).body.warnings).toEqual([]);
    expect(await shop.count("fix_1", "lookalike.color:pink")).toBe(1);

    await put(first, { image: photo("red2") });
    await shop.finished(
      (await shop.profile("fix", { ...definition, color_threshold: 0.5 })).body.retag_job,
    );
    await shop.runJob({ type: "backfill", profile: "fix" });
    await shop.start();
    await put(rebuilt, { image: photo("red2", "v=2") });
    await put(other, { image: photo("blue") });
    const tags = () => Promise.all([first, rebuilt, other].map(tagOf));
    expect(await tags()).toEqual(["pink", "pink", "blue"]);

    expect((await shop.admin("PUT", path, { color: null })).body.error.reason).toContain(
      "different products have the id",
    );
    await ok(shop.admin("PUT", `${path}?index=fix_other`, { color: null }));
    expect(await tags()).toEqual(["pink", "pink", undefined]);
    await ok(shop.admin("DELETE", `${path}?index=fix_2`));
    expect(await tags()).toEqual(["red", "red", undefined]);
    const { corrections } = (await shop.admin("GET", "/_lookalike/profiles/fix/color/corrections"))
      .body;
    expect(corrections).toMatchObject([{ id: "a/1 é", index: "fix_other", color: null }]);
  });

  test("a correction stays with its product through a rebuild, and a shared size chart does not spread it", async () => {
    await shop.profile("kin", { indices: ["kin_*"], images: ["image"] });
    const write = async (index, ...names) => {
      await put(`/kin_${index}/_doc/7`, { image: names.map((name) => photo(name)) });
      return tagOf(`/kin_${index}/_doc/7`);
    };
    await write(0, "red", "green");
    await ok(shop.admin("PUT", "/_lookalike/profiles/kin/color/corrections/7", { color: "pink" }));
    expect(await write("women", "blue", "green")).not.toBe("pink");
    expect(await write(1, "green", "red")).toBe("pink");
    expect(await write(0, "red2")).toBe("pink");
    for (let night = 2; night < 8; night++) expect(await write(night, "red2")).toBe("pink");
    const { corrections } = (await shop.admin("GET", "/_lookalike/profiles/kin/color/corrections"))
      .body;
    expect(corrections).toHaveLength(4);
    await ok(shop.admin("DELETE", "/_lookalike/profiles/kin/color/corrections/7?index=kin_7"));
    expect([await tagOf("/kin_0/_doc/7"), await write(8, "red2")]).toEqual(["red", "red"]);
  });

  test("a product whose id is `..` is corrected by the query string", async () => {
    await shop.profile("dots", { images: ["image"] });
    const lines = [{ index: { _id: ".." } }, { image: photo("red") }];
    const bulk = lines.map((line) => `${JSON.stringify(line)}\n`).join("");
    await ok(shop.call("POST", "/dots/_bulk?refresh=true", bulk));
    const path = "/_lookalike/profiles/dots/color/corrections?id=..";
    await ok(shop.admin("PUT", path, { color: "pink" }));
    expect(await shop.count("dots", "lookalike.color:pink")).toBe(1);
    await ok(shop.admin("DELETE", path));
    expect(await shop.count("dots", "lookalike.color:red")).toBe(1);
    const { changes } = (await shop.admin("GET", "/_lookalike/changes?profile=dots")).body;
    expect(changes[1].summary).toBe("Set the color of product .. to pink");
  });

  test("an index that cannot be rewritten says so, and takes the change at the next write", async () => {
    await shop.profile("gte", { images: ["image"] });
    const write = () =>
      put("/gte/_doc/1?version=7&version_type=external_gte", { image: photo("red") });
    await write();
    const corrected = await ok(
      shop.admin("PUT", "/_lookalike/profiles/gte/color/corrections/1", { color: "coral" }),
    );
    expect(corrected.body.warnings).toEqual([
      expect.stringContaining("changes at the product's next write"),
      expect.stringContaining("[coral] is not one of the color model's names"),
    ]);
    const changed = await shop.profile("gte", { images: ["image"], color_threshold: 0.9 });
    expect(changed.body.warnings).toEqual([expect.stringContaining("external_gte")]);
    expect(await tagOf("/gte/_doc/1")).toBe("red");
    await write();
    expect(await tagOf("/gte/_doc/1")).toBe("coral");
  });

  test("mistakes name their cause", async () => {
    await shop.profile("errs", { images: ["image"] });
    await shop.profile("errs_own", { vector: { field: "v", dims: 2 } });
    await put("/errs/_doc/1", { image: photo("red") });
    const reason = async (method, path, body) =>
      (await shop.admin(method, `/_lookalike/${path}`, body)).body.error.reason;
    const train = (options) =>
      reason("POST", "jobs", { type: "train_color", profile: "errs", ...options });
    expect(await reason("PUT", "profiles/errs/color/corrections/2", { color: "red" })).toContain(
      "has the id [2]",
    );
    expect(await reason("PUT", "profiles/errs/color/corrections/1", { color: " " })).toContain(
      "[color]",
    );
    expect(await reason("DELETE", "profiles/errs/color/corrections/1")).toContain(
      "has not been corrected",
    );
    expect(await reason("POST", "profiles/errs/color/models/x/activate")).toContain(
      "no color model [x]",
    );
    expect(await train({ sources: ["titles"] })).toContain("need [fields.title]");
    expect(await train({ names: ["red"] })).toContain("at least 2 names");
    expect(await train({ profile: "errs_own" })).toContain("color tags need images");
    expect(
      (await shop.call("PUT", "/_lookalike/profiles/errs/color/corrections/1", { color: "red" }))
        .status,
    ).toBe(401);
  });
});
