import { expect, it } from "vitest";
import { drawGarment, garments } from "../../sidecar/demo/garments.ts";
import { fixture } from "../embedding/support.ts";
import { clientFor, ok } from "../integration/support/http.ts";
import { eventually } from "../integration/support/shop.ts";
import { load } from "../integration/support/vectors.ts";
import { RECOMMENDING, useOwnRights } from "./support/own-rights.ts";
import { TINY_MODEL, useSecuredShop } from "./support/shop.ts";

const INDEX = "goods-jobs";
const PROFILE = "/_lookalike/profiles/jobs";
const { shop, as } = useSecuredShop(TINY_MODEL);
const root = as("superuser");
const all = garments(12).filter(
  ({ colour, pattern }) => ["red", "blue", "green"].includes(colour) && pattern !== "dotted",
);

const { refused, ran, run, adminOperations, failingReads } = useOwnRights(shop, "jobs");

let codebook;

it("indexes, backfills, trains and audits", async () => {
  const products = await Promise.all(
    all.map(async (garment) => {
      const [image, bytes] = [shop.images.url(garment.id), await drawGarment(garment)];
      shop.images.answer(image, (_request, response) => response.end(bytes));
      return { ...garment, image };
    }),
  );
  await load(root, INDEX, [...products, { id: "lost", image: shop.images.url("lost") }]);
  const fields = { title: "title", category: "category", brand: "brand", color: "colour" };
  await shop.profile("jobs", { indices: [INDEX], images: ["image"], fields });
  expect(await run("backfill", { versioning: "internal" })).toMatchObject({ ready: all.length });
  const late = { image: shop.images.url(0) };
  await ok(root("PUT", `/${INDEX}/_doc/late`, late, { "lookalike-wait": "0" }));
  await eventually(async () =>
    (await root("GET", `/${INDEX}/_source/late`)).text.includes('"ready"'),
  );

  await Promise.all([run("refresh"), run("retag"), run("find_duplicates"), run("audit")]);
  await run("train_color");
  codebook = (await run("train_codebook", { m: 1, k: 2, seed: 1 })).codebook.id;
  await run("write_codebook", { codebook });
  await run("tune");
});

it("answers every admin route that reads, and those that change documents", async () => {
  const { id } = all[0];
  const placeholder = `${PROFILE}/placeholders/blank`;
  const correction = `${PROFILE}/color/corrections/${id}`;
  await ok(shop.admin("POST", `${PROFILE}/products`, { ids: [id] }));
  await ok(shop.admin("PUT", correction, { color: "black" }));
  await ok(shop.admin("DELETE", correction));
  await ok(shop.admin("PUT", placeholder, { id: "late", min_similarity: 0.999999 }));
  await ok(shop.admin("DELETE", placeholder));
  const names = { index: INDEX, id: codebook, cell: 0 };
  expect(await failingReads((path) => !RECOMMENDING.test(path), names)).toEqual([
    expect.stringMatching(/\/template .*\[monitor\] privilege/),
  ]);
});

it("changes the model, and removes what it added", async () => {
  await run("retire_codebook", { codebook });
  await run("change_model", { model: fixture("vit") });
  await run("retire_model");
  expect(await run("remove")).toMatchObject({ written: all.length + 2 });
});

it("has run every job that trained.test.ts does not, and was refused only what needs the optional monitor", async () => {
  const { reason } = (await shop.admin("POST", "/_lookalike/jobs", { type: "-", profile: "jobs" }))
    .body.error;
  const types = reason.split("the types are ")[1].split(", ");
  expect(types.filter((type) => !ran.has(type)).sort()).toEqual([
    "activate_outfits",
    "train_brands",
    "train_outfits",
  ]);
  expect([...refused]).toEqual(["_nodes"]);
});

it("opens no admin route to a cluster's superuser, and none that changes to the read token", async () => {
  const reader = clientFor(shop.sidecar.url, { authorization: `Bearer ${shop.sidecar.readToken}` });
  const operations = await adminOperations();
  expect(operations.length).toBeGreaterThan(50);
  for (const { method, path } of operations) {
    const target = path.replace(/\{\w+\}/g, "jobs");
    for (const call of [shop.call, root])
      expect((await call(method, target)).status, path).toBe(401);
    if (
      method !== "GET" ||
      /sample|cells|failures|duplicates|brands|outfits|corrections|indices/.test(path)
    )
      expect((await reader(method, target)).status, path).toBe(403);
  }
  for (const token of [shop.sidecar.adminToken, shop.sidecar.readToken]) {
    const headers = { authorization: `Bearer ${token}` };
    const reply = await shop.call(
      "POST",
      `/${INDEX}/_lookalike/analyze`,
      shop.images.drawings[0],
      headers,
    );
    expect(reply.status).toBe(401);
  }
});
