import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, it } from "vitest";
import { outfitMap, outfitPrototypes } from "../../sidecar/api/outfits.ts";
import { outfitModels } from "../../sidecar/api/trained-models.ts";
import { drawGarment, garments } from "../../sidecar/demo/garments.ts";
import { outfitsOf } from "../../sidecar/demo/outfits.ts";
import { outfitJudgement } from "../../sidecar/recommending/outfits/judgement.ts";
import { fixture } from "../embedding/support.ts";
import { boutiqueProfile, embeddingOf, outfits, products } from "./support/boutique.ts";
import { commandFor } from "./support/commands.ts";
import { VERSIONS } from "./support/engines.ts";
import { idsOf, ok } from "./support/http.ts";
import { eventually, useShop } from "./support/shop.ts";
import { load } from "./support/vectors.ts";

// A tiny model: the tests with photos are about where vectors go, not how good they are.
const shop = useShop(VERSIONS[0], {
  LOOKALIKE_MODEL_DIR: fixture("dinov2"),
  LOOKALIKE_RUNTIME: "onnx",
});
const reasonOf = (reply) => `${reply.status} ${reply.body.error?.reason}`;
const submit = (job) => shop.admin("POST", "/_lookalike/jobs", job);
const stored = async (index, id) =>
  (await shop.direct("GET", `/${index}/_doc/${id}?_source_includes=*`)).body;
const stylesOf = async (index, id) => (await stored(index, id))._source.lookalike.private_v1.styles;
async function done(job) {
  const finished = await shop.runJob(job);
  expect(finished.error).toBeNull();
  return finished.result;
}

describe("outfits", () => {
  const path = "/_lookalike/profiles/looks/outfits";
  const trousers = "blue-plain-trousers";
  const search = (lookalike, rest = {}, index = "looks") =>
    shop.call("POST", `/${index}/_search`, { query: { lookalike }, ...rest });
  const found = async (...given) =>
    (await ok(search(...given))).body.hits.hits.map((hit) => hit._source);
  const distinct = (hits, field) => [...new Set(hits.map((hit) => hit[field]))];
  const judge = (body) => shop.call("POST", "/looks/_lookalike/outfit", body);
  const models = async () => outfitModels.parse((await shop.admin("GET", `${path}/models`)).body);
  const goesWith = { id: trousers, mode: "goes_with" };
  const train = { type: "train_outfits", profile: "looks" };
  let first;
  let untrained;

  beforeAll(async () => {
    await ok(shop.direct("PUT", "/looks", { settings: { number_of_shards: 2 } }));
    await shop.profile("looks", { ...boutiqueProfile, indices: ["looks*"] });
    await load(shop.call, "looks", products);
    untrained = (await shop.direct("GET", "/looks/_mapping")).body.looks;
  });

  it("names the job to run, and refuses what cannot be trained on", async () => {
    for (const reply of [await search(goesWith), await judge({ ids: [trousers, "x"] })])
      expect(reasonOf(reply)).toMatch(/^400 .*run the job train_outfits/);
    expect(reasonOf(await submit(train))).toMatch(/^400 give \[outfits\]/);
    expect(reasonOf(await submit({ ...train, outfits: [["a", "b"]] }))).toMatch(/^400 .*at least/);
    expect(reasonOf(await submit({ ...train, outfits: [[{}]] }))).toMatch(
      /^400 \[outfits.0.items.0\]/,
    );
    const strangers = outfits.map(({ items }) => items.map((id) => `${id}?`));
    expect((await shop.runJob({ ...train, outfits: strangers })).error).toMatch(
      /\d+ ids name no product/,
    );
  });

  it("puts a first training to use, and keeps its outfits out of the lists", async () => {
    const padding = Array(3_000).fill(["ghost".padEnd(400, "t"), trousers]);
    const repeats = outfits.map((each) => ({ ...each, items: each.items.toReversed() }));
    const given = [...outfits, ...repeats, ...padding, [7, trousers]];
    first = await done({ ...train, outfits: given, seed: 1 });
    const { training, test } = first.styles.examples;
    expect(training + test).toBe(new Set(outfits.map(({ items }) => `${items.toSorted()}`)).size);
    expect(first).toMatchObject({
      active: true,
      lacking: 0,
      written: products.length,
      unknown_ids: { count: 2 },
    });
    expect(first.fill_in_the_blank.model).toBeGreaterThan(0.5);
    expect(await models()).toMatchObject({
      active: first.model,
      models: [{ report: { seed: 1 } }],
    });
    for (const list of ["jobs", "changes"])
      expect((await shop.admin("GET", `/_lookalike/${list}`)).text).not.toContain(trousers);
  });

  it("finds what goes with a product, and what is in its style", async () => {
    const partners = await found(goesWith, { size: 300 });
    expect(distinct(partners.slice(0, 10), "style")).toEqual(["seaside"]);
    const everything = await found({ ...goesWith, k: 300 }, { size: 300 });
    expect(distinct(everything, "category")).toContain("t-shirt");
    expect(distinct(everything, "category")).not.toContain("trousers");
    const alike = await found({ id: trousers, mode: "same_style" }, { size: 3 });
    expect(distinct(alike, "style")).toEqual(["seaside"]);
    expect(JSON.stringify(alike)).not.toContain("private_v1");

    const vector = products.find(({ id }) => id === trousers).embedding;
    const byVector = await found({ vector, mode: "goes_with", k: 300 }, { size: 300 });
    expect(byVector.map(({ title }) => title)).toEqual(everything.map(({ title }) => title));
    const like = [{ id: trousers }, { id: "green-plain-t-shirt" }];
    const completing = await found({ like, mode: "goes_with", k: 300 }, { size: 300 });
    expect(distinct(completing, "category")).not.toContain("t-shirt");
    const analogy = {
      like: [{ id: "red-plain-cap" }, { id: trousers }],
      unlike: [{ id: "blue-plain-cap" }],
    };
    expect((await found({ ...analogy, mode: "same_style" }))[0].style).toBe("sweet");
    expect(reasonOf(await search({ ...goesWith, mode: "with" }))).toMatch(/^400 .*goes_with/);
  });

  it("filters first, and pages, sorts and counts over k", async () => {
    const clause = { ...goesWith, k: 12 };
    const twelve = idsOf(await search(clause, { size: 50 }));
    expect(twelve).toHaveLength(12);
    expect(idsOf(await search(clause, { from: 6, size: 6 }))).toEqual(twelve.slice(6));
    const query = { bool: { must: { lookalike: clause }, filter: { term: { style: "city" } } } };
    const aggs = { styles: { terms: { field: "style.keyword" } } };
    const { body } = await ok(
      shop.call("POST", "/looks/_search", { query, aggs, sort: ["price"] }),
    );
    expect(body.aggregations.styles.buckets).toEqual([{ key: "city", doc_count: 12 }]);
    const prices = body.hits.hits.map(({ _source }) => _source.price);
    expect(prices).toEqual(prices.toSorted((a, b) => a - b));
  });

  it.each(["text", "keyword"])("serves a later index whose category is %s", async (type) => {
    const index = `looks-${type}`;
    await ok(shop.direct("PUT", `/${index}`, { mappings: { properties: { category: { type } } } }));
    const pick = (id) => products.find((product) => product.id === id);
    const shirt = { ...pick("red-plain-t-shirt"), id: "shirt", category: "shirt" };
    const again = { ...shirt, id: "again" };
    await load(shop.call, index, [
      shirt,
      again,
      ...["red-plain-t-shirt", trousers, "red-plain-trousers"].map(pick),
    ]);
    const kinds = async (id) =>
      distinct(await found({ id, mode: "goes_with" }, {}, index), "category").sort();
    expect(await kinds(trousers)).toEqual(["shirt", "t-shirt"]);
    expect(await kinds("shirt")).toEqual(["t-shirt", "trousers"]);
    await ok(shop.call("DELETE", `/${index}`));
  });

  it.each([
    ["dynamic", {}],
    ["keyword", { category: { type: "keyword" } }],
  ])(
    "goes by the photo where a product has no category, in a %s field",
    async (name, properties) => {
      const index = `looks-bare-${name}`;
      await ok(shop.direct("PUT", `/${index}`, { mappings: { properties } }));
      const as = (id, category, like) => ({
        ...products.find((each) => each.id === like),
        id,
        category,
      });
      await load(shop.call, index, [
        as(trousers, "trousers", trousers),
        as("absent", undefined, "green-plain-trousers"),
        as("empty", "", "green-plain-trousers"),
        as("labelled", "t-shirt", "green-plain-trousers"),
        as("top", undefined, "green-plain-t-shirt"),
      ]);
      expect(idsOf(await ok(search(goesWith, {}, index))).sort()).toEqual(["labelled", "top"]);
      await ok(shop.call("DELETE", `/${index}`));
    },
  );

  it("explains an outfit, and offers swaps that pass the filter", async () => {
    const good = [trousers, "green-plain-t-shirt", "yellow-plain-sneaker"];
    const ids = good.with(2, "pink-plain-sneaker");
    const [fine, poor] = await Promise.all(
      [good, ids].map(async (ids) => outfitJudgement.parse((await ok(judge({ ids }))).body)),
    );
    expect(fine.score).toBeGreaterThan(poor.score);
    expect(fine.style.name).toBe("seaside");
    expect(poor.discordant).toMatchObject({ id: ids[2], attribute: "color", value: "pink" });
    expect(poor.swaps[0].id).toMatch(/^(blue|green|yellow)-.*-sneaker$/);
    expect((await judge({ ids: ids.with(2, poor.swaps[0].id) })).body.score).toBeCloseTo(
      poor.swaps[0].score,
    );
    const { swaps } = (await judge({ ids, filter: { term: { colour: "green" } } })).body;
    expect(swaps.map(({ id }) => id.split("-")[0])).toEqual(["green", "green"]);
    expect(poor.swaps[0].advised).toBe(true);
    expect(reasonOf(await judge({ ids: [trousers, "nothing"] }))).toMatch(/^404 .*\[nothing\]/);
    for (const body of [
      { ids: [trousers] },
      { ids: [trousers, trousers] },
      "{",
      { ids, filter: { nonsense: {} } },
    ])
      expect((await judge(body)).status).toBe(400);
    const { stdout } = await commandFor(shop)("outfit", ...ids, "--index", "looks");
    expect(stdout).toContain("discordant: the color of pink-plain-sneaker (pink)");
  });

  it("shows an admin its prototypes and its map", async () => {
    const { prototypes } = outfitPrototypes.parse(
      (await shop.admin("GET", `${path}/prototypes`)).body,
    );
    expect(products.map(({ id }) => id)).toContain(prototypes[0].examples[0][0]);
    const { points } = outfitMap.parse((await shop.admin("GET", `${path}/map?size=50`)).body);
    expect(new Set(points.map(({ x, y }) => `${x} ${y}`)).size).toBe(50);
  });

  it("keeps serving one model while the next is written, and rolls back at once", async () => {
    const scored = async () =>
      (await ok(search(goesWith))).body.hits.hits.map(({ _id, _score }) => [
        _id,
        _score.toFixed(4),
      ]);
    const before = await scored();
    const rows = outfits.flatMap(({ items }, at) => items.map((id) => `${at};${id}`));
    const upload = await ok(
      shop.admin("POST", `${path}/upload?seed=2`, ["outfit;product", ...rows, ";x"].join("\n")),
    );
    expect(upload.body).toMatchObject({ outfits: outfits.length, lines_left_out: 1 });
    const { result: second } = await shop.finished(upload.body.id);
    expect(second).toMatchObject({ active: false, next: expect.stringContaining("/activate") });

    const activate = (query = "") =>
      ok(shop.admin("POST", `${path}/models/${second.model}/activate${query}`));
    const { job } = (await activate("?max_per_second=20")).body;
    await expect
      .poll(async () => (await shop.job(job)).progress.done, { timeout: 30_000 })
      .toBeGreaterThan(0);
    await shop.direct("POST", "/looks/_refresh");
    expect(await scored()).toEqual(before);
    await ok(shop.admin("POST", `/_lookalike/jobs/${job}/cancel`));
    expect((await shop.finished((await activate()).body.job)).result).toMatchObject({ lacking: 0 });
    expect(await scored()).not.toEqual(before);
    expect((await models()).models.map(({ state }) => state)).toEqual(["active", "standby"]);
    expect(reasonOf(await shop.admin("DELETE", `${path}/models/${second.model}`))).toMatch(/^409/);

    const vector = embeddingOf({});
    await load(shop.call, "looks", [{ id: "late", embedding: vector, category: "trousers" }]);
    await shop.start();
    expect((await shop.admin("POST", `${path}/rollback`)).body).toEqual({
      acknowledged: true,
      id: first.model,
    });
    expect(await scored()).toEqual(before);
    expect(idsOf(await search({ vector, mode: "same_style" }))[0]).toBe("late");
    expect(Object.keys(Object.values(await stylesOf("looks", "late"))[0]).sort()).toEqual([
      "a",
      "b",
    ]);
  });

  it("indexes style vectors that were copied into an index which did not map them", async () => {
    await ok(shop.direct("PUT", "/looks-copy", untrained));
    const { _source } = await stored("looks", trousers);
    await ok(shop.direct("PUT", `/looks-copy/_doc/${trousers}?refresh`, _source));
    const { active } = await models();
    const activation = {
      type: "activate_outfits",
      profile: "looks",
      id: active,
      versioning: "internal",
    };
    expect(await done(activation)).toMatchObject({ lacking: 0, written: 1 });
    await eventually(
      async () => !(await stored("looks-copy", trousers))._source.lookalike.private_v1.waiting,
    );
    const like = { vector: _source.embedding, mode: "same_style" };
    expect(idsOf(await search(like, {}, "looks-copy"))).toEqual([trousers]);
    await ok(shop.direct("DELETE", "/looks-copy"));
  });

  it("is stripped by remove", async () => {
    await done({ type: "remove", profile: "looks" });
    expect((await stored("looks", trousers))._source).not.toHaveProperty("lookalike");
  });

  it("leaves nothing to a new profile of the same name", async () => {
    const queued = (await ok(submit(train))).body.id;
    await ok(shop.admin("DELETE", "/_lookalike/profiles/looks"));
    await shop.profile("looks", boutiqueProfile);
    expect((await shop.job(queued)).state).toBe("cancelled");
    expect(await models()).toEqual({ active: null, models: [] });
    expect(reasonOf(await submit(train))).toMatch(/^400 give \[outfits\]/);
  });
});

describe("outfits of photos", () => {
  const some = garments(12).filter(
    ({ pattern, colour }) =>
      pattern === "plain" && ["red", "pink", "blue", "black", "brown"].includes(colour),
  );
  const url = (id) => shop.images.url(id);
  const update = (id, doc) => ok(shop.call("POST", `/rail/_update/${id}?refresh`, { doc }));
  const search = (lookalike) =>
    shop.call("POST", "/rail/_search", { size: 50, query: { lookalike } });
  const twins = async (clause) =>
    idsOf(await ok(search({ ...clause, mode: "same_style", min_similarity: 0.99999 }))).sort();

  beforeAll(async () => {
    for (const garment of some) {
      const bytes = await drawGarment(garment);
      shop.images.answer(url(garment.id), (_, response) => response.end(bytes));
    }
    await shop.profile("rail", { images: ["image", "back"], fields: { category: "category" } });
    await load(
      shop.call,
      "rail",
      some.map(({ id, category }) => ({ id, category, image: url(id) })),
    );
    const file = join(shop.dataDir, "outfits.jsonl");
    writeFileSync(
      file,
      outfitsOf(some, 300)
        .map(({ items }) => JSON.stringify(items))
        .join("\n"),
    );
    const { stdout, stderr } = await commandFor(shop)(
      "outfits",
      "train",
      file,
      "--index",
      "rail",
      "--seed",
      "1",
    );
    expect(stdout, stderr).toMatch(/train_outfits done.*fill in the blank.*active: true/s);
  });

  it("reads an uploaded photo as it does a stored one", async () => {
    const image = (await drawGarment(some[0])).toString("base64");
    expect(await twins({ image })).toEqual([some[0].id]);
    const byId = await search({ id: some[0].id, mode: "goes_with" });
    expect(idsOf(await search({ image, mode: "goes_with" }))).toEqual(idsOf(byId));
  });

  it("follows the main image through updates, and leaves a repeated one a noop", async () => {
    const [a, b] = [some[0].id, some[9].id];
    await load(shop.call, "rail", [{ id: "new", image: url(a), back: url(b) }]);
    expect(await twins({ url: url(a) })).toContain("new");
    expect((await update("new", { image: url(a) })).body.result).toBe("noop");
    expect(await done({ type: "backfill", profile: "rail" })).toMatchObject({ written: 0 });
    await update("new", { image: null });
    expect([await twins({ url: url(a) }), await twins({ url: url(b) })]).toEqual([
      [a],
      [b, "new"].sort(),
    ]);
    await update("new", { back: url("gone") });
    expect(await twins({ url: url(b) })).toEqual([b]);
  });

  it("is not used with another embedding model", async () => {
    const path = "/_lookalike/profiles/rail";
    const clause = { id: some[0].id, mode: "goes_with" };
    const before = idsOf(await search(clause));
    await done({ type: "change_model", profile: "rail", model: fixture("vit") });
    const switched = await ok(shop.admin("POST", `${path}/models/switch`));
    expect(switched.body.warnings.join()).toMatch(/without the outfit model .*train_outfits/);
    expect(reasonOf(await search(clause))).toMatch(
      /another embedding model: run the job train_outfits/,
    );
    const [model] = (await shop.admin("GET", `${path}/outfits/models`)).body.models;
    expect(model.state).toBe("other_model");
    await shop.finished(switched.body.job);
    expect(idsOf(await search({ ...clause, model: model.embedding_model }))).toEqual(before);
    await done({ type: "retire_model", profile: "rail" });
    expect(JSON.stringify(await stylesOf("rail", some[0].id))).not.toContain("vector");
    expect((await shop.admin("POST", `${path}/outfits/models/${model.id}/activate`)).status).toBe(
      409,
    );
  });
});

describe("brands", () => {
  const path = "/_lookalike/profiles/labels/brands";
  const similar = (name, index = "labels") =>
    shop.call("GET", `/${index}/_lookalike/brands/${name}`);
  const train = { type: "train_brands", profile: "labels" };

  beforeAll(async () => {
    const { vector } = boutiqueProfile;
    await ok(
      shop.direct("PUT", "/labels", { mappings: { properties: { brand: { type: "text" } } } }),
    );
    await shop.profile("labels", { vector });
    const renamed = { "Nowhere Supply": "Supply", "Imaginary Outfitters": "Supply / Kids" };
    const respelt = products.map((product, at) => {
      const brand = renamed[product.brand] ?? product.brand;
      return { ...product, brand: at % 7 ? brand : brand.toUpperCase().replace("È", "E") };
    });
    await load(shop.call, "labels", respelt);
  });

  it("says what is missing, step by step", async () => {
    expect(reasonOf(await submit(train))).toMatch(/^400 .*\[fields.brand\]/);
    await shop.profile("labels", boutiqueProfile);
    expect(reasonOf(await similar("Supply"))).toMatch(/^400 .*run the job train_brands/);
    expect((await shop.runJob({ ...train, min_products: 500 })).error).toMatch(
      /2 brands with 500 products/,
    );
  });

  it("finds similar brands by any spelling, with the terms that they share", async () => {
    expect(await done(train)).toMatchObject({ brands: 8, active: true, warnings: [] });
    const { body } = await ok(similar("maison%20chimere?size=3"));
    expect(body).toMatchObject({
      brand: "Maison Chimère",
      similar: [{ brand: "House of Pretend" }, {}, {}],
    });
    expect(body.similar[0].terms.join()).toMatch(/silk|velvet|satin/);
    expect((await similar("supply%20%2F%20kids")).body.similar[0].brand).toBe("Supply");
    expect(reasonOf(await similar("Maison%20Chimer"))).toMatch(
      /^404 .*Did you mean \[Maison Chimère\]/,
    );
    expect((await similar("Supply?size=0")).status).toBe(400);
    expect((await commandFor(shop)("brands", "supply", "--index", "labels")).stdout).toMatch(
      /^0\.\d+ +Supply \/ Kids/,
    );
  });

  it("counts a product once during a rebuild, and another one with its id too", async () => {
    await shop.profile("rebuilt", { ...boutiqueProfile, indices: ["rebuilt-*"] });
    const [first, ...rest] = products;
    await load(shop.call, "rebuilt-1", products);
    await load(shop.call, "rebuilt-2", [{ ...first, description: "Another product" }, ...rest]);
    const result = await done({ ...train, profile: "rebuilt" });
    expect(result.products).toBe(products.length + 1);
  });

  it("finds terms that only a few of a large brand's products have", async () => {
    const range = (brand, usual, rare) =>
      Array.from({ length: 100 }, (_, at) => ({
        id: `${brand}${at}`,
        brand,
        description: at < 99 ? usual : rare,
      }));
    await shop.profile("ranges", boutiqueProfile);
    await load(shop.call, "ranges", [
      ...range("Ash", "silk. washed", "washed silk with a long cut"),
      ...range("Elm", "silk. washed", "washed silk for warm summer days"),
      ...range("Oak", "hats", "raw hemp"),
      ...["Yew", "Fir"].flatMap((brand) => range(brand, "silk. washed", "felt")),
    ]);
    await done({ ...train, profile: "ranges" });
    expect((await similar("ash", "ranges")).body.similar[0]).toMatchObject({
      brand: "Elm",
      terms: ["washed silk"],
    });
  });

  it("counts both routes in the latency metrics", async () => {
    await shop.call("POST", "/labels/_lookalike/outfit", { ids: ["a", "b"] });
    const { text } = await shop.admin("GET", "/_lookalike/metrics");
    for (const kind of ["outfit", "brands"])
      expect(text).toMatch(
        new RegExp(`request_duration_seconds_count\\{.*kind="${kind}".*\\} [1-9]`),
      );
  });

  it("lists brands and their products for an admin", async () => {
    const { body } = await shop.admin("GET", `${path}?q=SUPP&size=1&from=1`);
    expect(body).toMatchObject({ total: 2, brands: [{ products: 30 }] });
    const found = (await shop.admin("GET", `${path}/products?brand=supply&size=30`)).body.products;
    const own = products.filter(({ brand }) => brand === "Nowhere Supply");
    expect(found.map(({ id }) => id).sort()).toEqual(own.map(({ id }) => id).sort());
  });

  it("activates a later model only when asked, and rolls back", async () => {
    const { model, active } = await done({ ...train, query: { term: { style: "city" } } });
    expect([active, (await similar("Supply")).status]).toEqual([false, 200]);
    await ok(shop.admin("POST", `${path}/models/${model}/activate`));
    expect((await similar("Supply")).status).toBe(404);
    await ok(shop.admin("POST", `${path}/rollback`));
    await ok(shop.admin("DELETE", `${path}/models/${model}`));
    expect((await similar("Supply")).status).toBe(200);
  });
});
