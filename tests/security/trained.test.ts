import { expect, it } from "vitest";
import { boutiqueProfile, outfits, products } from "../integration/support/boutique.ts";
import { catalogue, clusteredProfile, judged } from "../integration/support/clusters.ts";
import { idsOf, ok } from "../integration/support/http.ts";
import { load } from "../integration/support/vectors.ts";
import { SHOWN_COLOURS } from "./support/accounts.ts";
import { RECOMMENDING, useOwnRights } from "./support/own-rights.ts";
import { like, TINY_MODEL, useSecuredShop } from "./support/shop.ts";

const { shop, as } = useSecuredShop(TINY_MODEL);
const { refused, run, failingReads } = useOwnRights(shop, "looks");

it("does not probe for a caller whom document-level security shows a part of the index", async () => {
  await shop.profile("goods-lots", clusteredProfile);
  const products = catalogue(1200);
  await load(as("superuser"), "goods-lots", products);
  const tuning = { k: 24, activate: true, always_probe: true, seed: 1 };
  await shop.runJob({ type: "train_codebook", profile: "goods-lots", ...tuning });
  const clause = { id: "p7" };
  expect(await judged(shop, "goods-lots", products, clause, as("superuser"))).toMatchObject({
    plan: "probe",
  });
  const own = products.filter(({ lot }) => lot === 0);
  expect(await judged(shop, "goods-lots", own, clause, as("tenant"))).toMatchObject({
    plan: "scan",
    precision: 1,
  });
});

it("recommends only what the caller can read", async () => {
  await shop.profile("looks", { ...boutiqueProfile, indices: ["goods-looks"] });
  await load(as("superuser"), "goods-looks", products);
  await ok(as("superuser")("PUT", "/goods-looks/_alias/goods-shown", { filter: SHOWN_COLOURS }));
  const [{ model }] = await Promise.all([
    run("train_outfits", { outfits, seed: 1, activate: false }),
    run("train_brands"),
  ]);
  await run("activate_outfits", { id: model });
  const ids = ["blue-plain-trousers", "green-plain-t-shirt", "pink-plain-sneaker"];
  const hidden = /yellow|red\b|purple|black|grey|white|beige|brown|orange|Madeup|Nowhere/;

  for (const [user, index] of [
    ["visitor", "goods-shown"],
    ["lessee", "goods-looks"],
  ]) {
    const own = (method, route, body?) => as(user)(method, `/${index}/_lookalike/${route}`, body);
    const judged = await ok(own("POST", "outfit", { ids, size: 50 }));
    const brands = await ok(own("GET", "brands/fictive%20threads"));
    const hits = await ok(
      as(user)("POST", `/${index}/_search`, like({ id: ids[0], mode: "goes_with", k: 7 })),
    );
    expect([judged.body.swaps.length, brands.body.similar.length, idsOf(hits).length]).toEqual([
      4, 3, 7,
    ]);
    expect(judged.text + brands.text + hits.text).not.toMatch(hidden);
    expect(/linen|sailcloth|seersucker/.test(brands.text)).toBe(user === "visitor");
    expect((await own("POST", "outfit", { ids: [ids[0], "red-plain-cap"] })).status).toBe(404);
    for (const name of ["nowhere%20supply", "nowhere%20suply"]) {
      const { status, text } = await own("GET", `brands/${name}`);
      expect([status, text.includes("Did you mean")]).toEqual([404, false]);
    }
  }
});

it("trains and shows outfits and brands with the least privileges", async () => {
  const names = { brand: products[0].brand };
  expect(await failingReads((path) => RECOMMENDING.test(path), names)).toEqual([]);
  expect([...refused]).toEqual(["_nodes"]);
});
