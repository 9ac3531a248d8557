import fc from "fast-check";
import { expect, test } from "vitest";
import { selfRetrieval } from "../../sidecar/brands/evaluation.ts";
import { learnBrands } from "../../sidecar/brands/learn.ts";
import { parseBrandFile } from "../../sidecar/brands/model-file.ts";
import { brandKey, nearSpellings } from "../../sidecar/brands/names.ts";
import { SETTINGS } from "../../sidecar/brands/profiles.ts";
import { sampleBrands } from "../../sidecar/brands/sample.ts";
import { shownTerm } from "../../sidecar/brands/terms.ts";
import { garments } from "../../sidecar/demo/garments.ts";

const learn = (products, minProducts = 1) => learnBrands(() => products, { minProducts, seed: 1 });
const modelOf = async (...given) => parseBrandFile(Buffer.from((await learn(...given)).file));
const nearest = (model, name) => model.similarTo(model.find(name))[0];
const demo = garments().map(({ brand, title, description }) => ({
  brand,
  text: `${title}\n${description}`,
}));

test("a demo brand's nearest is its sibling, for what both write", async () => {
  const { brand, terms } = nearest(await modelOf(demo, 10), "MAISON CHIMERE");
  expect(brand.name).toBe("House of Pretend");
  expect(terms.join()).toMatch(/silk|velvet|satin/);
  expect(terms.join(" ").split(" ")).not.toContain("for");
});

test("a training is repeatable, and is measured beside the published settings", async () => {
  const { file, report } = await learn(demo, 10);
  expect((await learn(demo, 10)).file).toEqual(file);
  expect(report).toMatchObject({
    products: 300,
    brands: 8,
    evaluation: { chance: { first: 1 / 8 } },
  });
  expect(report.evaluation.ours.first).toBeGreaterThan(0.8);
  expect(report.evaluation.published.first).toBeGreaterThan(0.125);
});

test("across shops, a brand that is near all of the askers is marked down", async () => {
  const brand = (name, words) => ({ name, texts: words.split(" ") });
  const asked = [
    brand("a", "silk lace tulle gown"),
    brand("b", "silk lace suede"),
    brand("c", "silk lace hemp"),
  ];
  const others = [
    brand("a", "tulle tie vest cuff"),
    brand("b", "suede tie vest cuff"),
    brand("c", "hemp tie vest cuff"),
    brand("hub", "silk lace"),
  ];
  const first = async (settings) => (await selfRetrieval({ asked, others }, settings)).first;
  expect(await first({ ...SETTINGS, discountsHubs: false })).toBe(0);
  expect(await first(SETTINGS)).toBe(1);
});

test("spellings are counted together, under the commonest", async () => {
  const spellings = ["Chloé", "Chloé", "CHLOE", " chloe\u0301™", "Øst", "OST", "Solo"];
  const products = spellings.map((brand) => ({ brand, text: "wool" }));
  const { brands, brandsLeftOut } = await sampleBrands(() => products, 2);
  expect(brands.map(({ name, products }) => [name, products])).toEqual([
    ["Chloé", 4],
    ["OST", 2],
  ]);
  expect(brandsLeftOut).toBe(1);
  expect(brandKey("バナナ")).not.toBe(brandKey("ハナナ"));
});

test.each([
  ["真丝连衣裙适合夏天", "夏天穿的真丝衬衫", "防水登山背包", /真丝|夏天/],
  ["シルクのワンピースです", "上質なシルクを使ったブラウス", "防水リュック", /シルク/],
  ["เสื้อผ้าไหมสีแดง", "กระโปรงผ้าไหม", "รองเท้าวิ่ง", /ไหม/],
  ["रेशमी साड़ी", "रेशमी कुर्ता", "चमड़े का जूता", /^रेशमी$/],
  ["<p>Шёлковое платье</p>", "ШЁЛКОВОЕ&nbsp;кимоно", "<p>Кеды</p>", /^шёлковое$/],
])("finds the shared words of %s", async (a, b, c, shared) => {
  const model = await modelOf(
    Object.entries({ a, b, c }).map(([brand, text]) => ({ brand, text })),
  );
  expect(model.similarTo(model.find("a")).map(({ brand }) => brand.name)).toEqual(["b"]);
  expect(nearest(model, "a").terms.map(shownTerm).join()).toMatch(shared);
});

test("a brand's own name makes it like no other", async () => {
  const products = [
    { brand: "Acmé Kids", text: "ACME bib" },
    { brand: "Acme Golf", text: "Acmé club" },
  ];
  expect(nearest(await modelOf(products), "acme kids")).toBeUndefined();
});

test("the text that is kept fits the budget, and a small brand keeps all of its own", async () => {
  const products = Array.from({ length: 5_000 }, (_, at) => ({
    brand: at % 500 === 0 ? "small" : `large ${at % 2}`,
    text: `${at}`.padStart(20, "x"),
  }));
  const { brands } = await sampleBrands(() => products, 10, 2_000);
  expect(brands.map(({ texts }) => Math.round(texts.length / 5))).toEqual([9, 9, 2]);
});

test("suggests near spellings, nearest first", () => {
  const known = ["polo ralph lauren", "gucci", "pucci", "levi's", "cos"].map((key) => ({ key }));
  const near = (name) => nearSpellings(name, known).map(({ key }) => key);
  expect(["Gucic", "Levis", "Ralph Lauren", "zara", "?"].map(near)).toEqual([
    ["gucci", "pucci"],
    ["levi's"],
    ["polo ralph lauren"],
    [],
    [],
  ]);
});

test("any text gives a model that reads back, with scores in order", async () => {
  const product = fc.record({
    brand: fc.constantFrom("a", "B", "b", "c\n", "__proto__"),
    text: fc
      .array(fc.oneof(fc.constantFrom("wool", "silk"), fc.string({ unit: "binary" })))
      .map((words) => words.join(" ")),
  });
  const holds = fc.asyncProperty(fc.array(product, { maxLength: 30 }), async (products) => {
    const { file } = await learn(products);
    const model = file && parseBrandFile(Buffer.from(file));
    for (const brand of model?.brands ?? []) {
      const scores = model.similarTo(brand).map(({ score }) => score);
      expect(scores).toEqual(
        scores.filter((score) => score > 0 && score < 1).sort((a, b) => b - a),
      );
    }
  });
  await fc.assert(holds, { seed: 1, numRuns: 50 });
  expect(() => parseBrandFile(Buffer.from('{"version":2}\n'))).toThrow(/version 1/);
});
