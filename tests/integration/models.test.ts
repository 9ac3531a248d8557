import { cpSync, renameSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, it } from "vitest";
import { loggingPlanChanges } from "../../sidecar/changes/automatic.ts";
import { twoStages } from "../../sidecar/models/change-progress.ts";
import { editJson, fixture } from "../embedding/support.ts";
import { VERSIONS } from "./support/engines.ts";
import { idsOf, ndjson, ok } from "./support/http.ts";
import { eventually, useShop } from "./support/shop.ts";

// Tiny models throughout: these tests are about where vectors go, not how good they are.
const shop = useShop(VERSIONS[0], {
  LOOKALIKE_MODEL_DIR: fixture("dinov2"),
  LOOKALIKE_RUNTIME: "onnx",
});
const path = (name, rest = "") => `/_lookalike/profiles/${name}${rest}`;
const read = async (name, rest) => (await ok(shop.admin("GET", path(name, rest)))).body;
const refresh = (index) => shop.direct("POST", `/${index}/_refresh`);
const modelsOf = (name) => refresh(name).then(() => read(name, "/models"));
const step = (name, which, body?) => shop.admin("POST", path(name, `/models/${which}`), body);
const submit = (job) => shop.admin("POST", "/_lookalike/jobs", job);
const reasonOf = (reply) => `${reply.status} ${reply.body.error?.reason}`;
const source = async (index, id) =>
  (await shop.direct("GET", `/${index}/_doc/${id}?_source_includes=*`)).body._source;
const put = (index, id, document) => ok(shop.call("PUT", `/${index}/_doc/${id}`, document));
const update = (index, id, doc) => ok(shop.call("POST", `/${index}/_update/${id}`, { doc }));
const search = (index, lookalike) =>
  refresh(index).then(() =>
    shop.call("POST", `/${index}/_search`, { size: 100, query: { lookalike } }),
  );

async function done(job) {
  const finished = await shop.runJob(job);
  expect(finished.error).toBeNull();
  return finished.result;
}

/** Product `pN` shows garment N modulo 5, at a URL of its own. */
async function stock(name, size, definition = {}) {
  await shop.profile(name, { images: ["image", "back"], ...definition });
  const lines = Array.from({ length: size }, (_, n) => [
    { index: { _id: `p${n}` } },
    { image: shop.images.url(n % 5, `${name}=${n};`), kind: `kind ${n % 5}` },
  ]);
  await ok(shop.call("POST", `/${name}/_bulk?refresh`, ndjson(...lines.flat())));
}

/** The products that hold this garment's very vector. */
async function showing(index, garment, model?) {
  const clause = { url: shop.images.url(garment), min_similarity: 0.99999, model };
  return idsOf(await ok(search(index, clause))).sort();
}

describe("a profile's model", () => {
  let folder;
  beforeAll(async () => {
    folder = join(shop.dataDir, "clip");
    cpSync(fixture("clip"), folder, { recursive: true });
    await stock("worded", 5, { model: folder });
    await stock("usual", 5);
  });

  it("embeds its products and its searches, and tags them", async () => {
    const { active } = await modelsOf("worded");
    const { lookalike } = await source("worded", "p1");
    expect(Object.keys(lookalike.private_v1)).toEqual([active.id, "status"]);
    expect(active).toMatchObject({ family: "clip", text: true, coverage: { products: 5 } });
    expect(await showing("worded", 1)).toEqual(["p1"]);
    const url = shop.images.url(1);
    const { body } = await ok(shop.call("POST", "/worded/_lookalike/analyze", { url }));
    expect(body.vector).toEqual(lookalike.private_v1[active.id].image_0.vector);
    // Colors come from the whole photo, whichever way a model cuts it.
    const tags = (index) =>
      Promise.all([0, 1, 2, 3, 4].map(async (n) => (await source(index, `p${n}`)).lookalike.color));
    expect(await tags("worded")).toEqual(await tags("usual"));
    expect((await tags("worded")).filter(Boolean).length).toBeGreaterThan(2);
  });

  it("takes text where it has a text side", async () => {
    const scores = async (clause) =>
      (await ok(search("worded", clause))).body.hits.hits.map(({ _score }) => _score);
    const red = await scores({ text: "a red dress" });
    expect(red).toHaveLength(5);
    expect(await scores({ like: [{ text: " a red dress " }] })).toEqual(red);
    expect(await scores({ text: "blue shoes" })).not.toEqual(red);
    const mixed = { like: [{ id: "p0" }, { text: "a red dress" }], unlike: [{ text: "blue" }] };
    expect(await scores(mixed)).toHaveLength(4);

    const refusal = async (index, text) => reasonOf(await search(index, { text }));
    expect(await refusal("usual", "a dress")).toMatch(/^400 .*text side.* dinov2 has none/);
    expect(await refusal("worded", "x".repeat(1001))).toMatch(/^400 .*at most 1000 characters/);
    expect(await refusal("worded", " ")).toMatch(/^400 .*blank/);
  });

  it("is never compared with another", async () => {
    const url = shop.images.url(1);
    expect(reasonOf(await search("worded,usual", { url }))).toMatch(
      /^400 .*cannot be compared.*clip/,
    );
    expect(reasonOf(await search("usual", { url, model: "clip" }))).toMatch(/^400 .*has no model/);
    expect(idsOf(await search("worded,usual", { url, profile: "worded" }))).toHaveLength(5);
  });

  it("may be that of a shop's own vectors", async () => {
    const { id, dims } = (await modelsOf("worded")).active;
    const vector = { field: "embedding", dims, model: folder };
    const wrong = { indices: ["own"], vector: { ...vector, dims: dims + 1 } };
    expect(reasonOf(await shop.admin("PUT", path("own"), wrong))).toMatch(/^400 .*dimensions/);
    await shop.profile("own", { vector });
    const held = (await source("worded", "p2")).lookalike.private_v1[id];
    await put("own", "mine", { embedding: held.image_0.vector });
    expect(await showing("own", 2)).toEqual(["mine"]);
  });

  it("changes by a PUT only while no product holds a vector", async () => {
    const definition = { ...(await read("usual")), model: folder };
    const refused = await shop.admin("PUT", path("usual"), definition);
    expect(reasonOf(refused)).toMatch(/^409 .*5 products.*change_model/);
    const unknown = await shop.admin("PUT", path("usual"), { ...definition, model: "nonsense" });
    expect(reasonOf(unknown)).toMatch(/^400 .*nonsense/);

    await shop.profile("empty", { images: ["image"] });
    await shop.profile("empty", { images: ["image"], model: folder });
    expect((await read("empty", "/models")).active.family).toBe("clip");
  });

  it("stays what it was when the default changes, and fails when its files do", async () => {
    editJson(join(folder, "preprocessor_config.json"), { image_mean: [0.1, 0.2, 0.3] });
    await shop.start({ LOOKALIKE_MODEL_DIR: fixture("vit") });
    await ok(shop.admin("PUT", path("usual"), await read("usual")));
    expect(await showing("usual", 3)).toEqual(["p3"]);

    await put("worded", "late", { image: shop.images.url(4, "late") });
    expect((await source("worded", "late")).lookalike.state).toBe("pending");
    expect((await modelsOf("worded")).active).toMatchObject({
      state: "failed",
      error: expect.stringContaining("preprocessor_config.json"),
    });
    for (const name of ["worded", "own", "empty"]) await ok(shop.admin("DELETE", path(name)));
    const { models } = (await shop.admin("GET", "/_lookalike/models")).body;
    expect(models.map(({ family, profiles }) => [family, profiles.length])).toEqual([
      ["vit", 0],
      ["dinov2", 1],
    ]);
    await shop.start();
  });
});

describe("a change of model", () => {
  const profile = "changing";
  const url = (garment, mark) => shop.images.url(garment, mark);
  let folder;
  let asFirstRead;
  let [oldId, newId] = ["", ""];
  const inBoth = async (garment) => {
    const found = await showing(profile, garment, oldId);
    expect(await showing(profile, garment, newId)).toEqual(found);
    return found;
  };

  beforeAll(async () => {
    folder = join(shop.dataDir, "vit");
    cpSync(fixture("vit"), folder, { recursive: true });
    await stock(profile, 20, { fields: { category: "kind" } });
    await put(profile, "blank", { image: url(6, "blank") });
    await put(profile, "broken", { image: url("half", "broken") });
    const marking = { url: url(6), min_similarity: 1 };
    const marked = await ok(shop.admin("PUT", path(profile, "/placeholders/none"), marking));
    await shop.finished(marked.body.job);
    asFirstRead = await read(profile);
  });

  it("fills the products through live writes and a restart, while searches use the old one", async () => {
    const job = { type: "change_model", profile, model: folder };
    expect(await done({ ...job, dry_run: true })).toMatchObject({ documents_to_write: 22 });
    expect((await modelsOf(profile)).standby).toBeNull();

    // The job reads these two, and then waits for their images.
    const releases = [10, 11].map((n) => shop.images.hold(url(n % 5, `${profile}=${n};`)));
    const id = await shop.startJob({ ...job, max_per_second: 12 });
    await eventually(() => shop.images.fetchesOf(`${profile}=11;`) === 2);
    const { active, standby } = await modelsOf(profile);
    [oldId, newId] = [active.id, standby.id];
    expect(reasonOf(await step(profile, "switch"))).toMatch(
      /^409 \d+ products have an image with no/,
    );
    expect(reasonOf(await submit({ type: "retire_model", profile }))).toMatch(
      /^409 .*change_model/,
    );
    await ok(shop.admin("PUT", path(profile), await read(profile)));

    // The job has not come to this one, and its image stays the same.
    await update(profile, "p18", { image: url(3, `${profile}=18;`) });
    expect((await source(profile, "p18")).lookalike.private_v1[newId].image_0.vector).toBeDefined();
    await update(profile, "p10", { image: url(5, "updated"), price: 7 });
    await ok(shop.call("DELETE", `/${profile}/_doc/p11`));
    await put(profile, "new", { image: url(5, "new") });
    expect(shop.images.fetchesOf("?new")).toBe(1);
    expect(await inBoth(5)).toEqual(["new", "p10"]);
    expect(await showing(profile, 4)).toEqual(["p14", "p19", "p4", "p9"]);
    const held = shop.images.hold(url(4, `${profile}=19;`));
    for (const release of releases) release();
    await eventually(async () => (await shop.job(id)).progress.done > 0);
    expect((await shop.job(id)).state).toBe("running");

    await shop.start();
    held();
    expect((await shop.finished(id)).result).toMatchObject({
      products: 20,
      lacking: 0,
      active: false,
    });
    expect(await inBoth(0)).toEqual(["p0", "p15", "p5"]);
    expect(await inBoth(1)).toEqual(["p1", "p16", "p6"]);
    expect(await inBoth(5)).toEqual(["new", "p10"]);
    expect(await source(profile, "p10")).toMatchObject({ price: 7, kind: "kind 0" });
    expect(await inBoth(6)).toEqual([]);
  });

  it("loses no write to a model on standby that fails, and catches up", async () => {
    renameSync(folder, `${folder}-away`);
    await shop.start();
    await put(profile, "meanwhile", { image: url(7, "meanwhile") });
    await update(profile, "p0", { image: url(7, "changed") });
    await update(profile, "p0", { back: url(8, "back") });
    await update(profile, "meanwhile", { image: url(7, "meanwhile") });
    for (const id of ["meanwhile", "p0"])
      expect((await source(profile, id)).lookalike.state).toBe("ready");
    expect(await showing(profile, 7)).toEqual(["meanwhile", "p0"]);
    // The old image's vector must not outlive it.
    expect((await source(profile, "p0")).lookalike.private_v1[newId].image_0).toBeNull();
    const metrics = (await shop.admin("GET", "/_lookalike/metrics")).text;
    expect(metrics).toMatch(/model_lacking_products\{profile="changing".*role="standby"\} 2/);
    expect(reasonOf(await step(profile, "switch"))).toMatch(/^409 2 products/);

    renameSync(`${folder}-away`, folder);
    await shop.start();
    await eventually(async () => (await modelsOf(profile)).standby.coverage.lacking === 0);
    expect(await inBoth(7)).toEqual(["meanwhile", "p0"]);
    expect(await inBoth(8)).toEqual(["p0"]);
  });

  it("is audited on standby, apart from the active one", async () => {
    const result = await done({ type: "audit", profile, model: "vit", queries: 20, seed: 1 });
    expect(result).toMatchObject({
      model: newId,
      standby: true,
      precision: 1,
      coverage: { lacking: 0 },
    });
    const { overlap_at_10, category_precision_at_10: byModel } = result.comparison;
    expect(overlap_at_10.mean).toBeGreaterThan(0.3);
    // No category has more than four products.
    for (const id of [oldId, newId]) {
      expect(byModel[id].mean).toBeGreaterThan(0.15);
      expect(byModel[id].mean).toBeLessThanOrEqual(0.3);
    }
    expect((await read(profile, "/audits")).total).toBe(0);
    expect((await read(profile, "/audits?model=vit")).reports).toMatchObject([{ model: newId }]);
    const { comparison, active } = await modelsOf(profile);
    expect(comparison).toEqual(result.comparison);
    expect(active.tied_to_other).toMatchObject([{ kind: "audit", model: newId }]);
  });

  it("switches, and rolls back with the writes made since", async () => {
    expect(reasonOf(await step(profile, "rollback"))).toMatch(/^409 .*no switch/);
    // This write begins under the old model, and lands under the new.
    const release = shop.images.hold(url(9, "across"));
    const across = put(profile, "across", { image: url(9, "across") });
    await eventually(() => shop.images.fetchesOf("?across") === 1);
    const { body } = await ok(step(profile, "switch"));
    release();
    await across;
    expect(body).toMatchObject({ active: newId, warnings: [] });
    expect(reasonOf(await step(profile, "switch", { force: true }))).toMatch(/^409 .*vit already/);
    await shop.finished(body.job);
    expect(await inBoth(9)).toEqual(["across"]);
    expect((await read(profile)).model).toBe(folder);
    await ok(shop.admin("PUT", path(profile), asFirstRead));
    const asSwitched = await read(profile);

    await put(profile, "since", { image: url(9, "since") });
    await update(profile, "p1", { image: url(9, "replaced") });
    await put(profile, "blank2", { image: url(6, "blank2") });
    expect((await source(profile, "blank2")).lookalike.error).toMatch(/placeholder \[none\]/);
    expect((await source(profile, "broken")).lookalike.state).toBe("failed");

    expect((await ok(step(profile, "rollback"))).body.active).toBe(oldId);
    expect(await showing(profile, 9)).toEqual(["across", "p1", "since"]);
    expect(await showing(profile, 1)).toEqual(["p16", "p6"]);
    const stale = await ok(shop.admin("PUT", path(profile), asSwitched));
    expect(stale.body.warnings).toEqual([expect.stringContaining("stays on dinov2")]);
    expect(await read(profile)).toEqual(asFirstRead);
    const { changes } = (await shop.admin("GET", "/_lookalike/changes")).body;
    expect(changes[0].summary).toBe("Rolled back from the model vit to dinov2");
  });

  it("retires the old vectors, and releases their model", async () => {
    await done({ type: "change_model", profile, model: "vit", activate: true });
    await done({ type: "retire_model", profile });
    expect(await shop.count(profile, `_exists_:lookalike.private_v1.${oldId}`)).toBe(0);
    expect(await modelsOf(profile)).toMatchObject({
      active: { id: newId },
      standby: null,
      can_roll_back: false,
    });
    expect(await showing(profile, 9)).toEqual(["across", "p1", "since"]);
    await put(profile, "after", { image: url(1, "after") });
    expect(Object.keys((await source(profile, "after")).lookalike.private_v1)).toEqual([
      newId,
      "status",
    ]);
    expect(reasonOf(await submit({ type: "retire_model", profile }))).toMatch(/^409 /);

    await ok(shop.admin("DELETE", path(profile)));
    const { models } = (await shop.admin("GET", "/_lookalike/health")).body;
    expect(models.map(({ name }) => name)).toEqual(["dinov2"]);
    const again = await shop.profile(profile, { images: ["image"] });
    expect(again.body.warnings).toEqual([expect.stringContaining("vectors of another model")]);
    expect(reasonOf(await submit({ type: "retire_model", profile }))).toMatch(
      /^409 \d+ products have an image that only another model/,
    );
  });
});

const limitFields = (index, limit) =>
  ok(shop.direct("PUT", `/${index}/_settings`, { "mapping.total_fields.limit": limit }));
async function cramp(index) {
  const { body } = await shop.direct("GET", `/${index}/_field_caps?fields=*`);
  // OpenSearch cannot leave out the metadata fields.
  const fields = Object.keys(body.fields).filter((name) => !/^_(?!lookalike)/.test(name));
  await limitFields(index, fields.length);
}

it("keeps taking writes where the mapping has no room for the model on standby", async () => {
  const profile = "cramped";
  await stock(profile, 1);
  await cramp(profile);
  await done({ type: "change_model", profile, model: fixture("vit"), rewrite: false });
  await put(profile, "p0", { image: shop.images.url(2, "cramped") });
  expect(await showing(profile, 2)).toEqual(["p0"]);
  expect((await source(profile, "p0")).lookalike.state).toBe("ready");
  expect((await modelsOf(profile)).standby.coverage).toMatchObject({ products: 0, lacking: 1 });

  await limitFields(profile, 1000);
  await update(profile, "p0", { image: shop.images.url(2, "cramped") });
  expect(await showing(profile, 2, "vit")).toEqual(["p0"]);
});

it("is switched only by force while an image is gone, and keeps the vector for a roll-back", async () => {
  const profile = "forced";
  await shop.profile(profile, { images: ["image"] });
  // Externally versioned, so that the other way of rewriting is used.
  for (const n of [0, 1]) {
    const target = `/${profile}/_doc/p${n}?version=5&version_type=external`;
    await ok(shop.call("PUT", target, { image: shop.images.url(n, "forced") }));
  }
  shop.images.answer(shop.images.url(1, "forced"), (_, response) => response.writeHead(404).end());
  const result = await done({ type: "change_model", profile, model: fixture("siglip") });
  expect(result).toMatchObject({ products: 1, lacking: 1 });
  expect(reasonOf(await step(profile, "switch"))).toMatch(/^409 1 products .* no vector of siglip/);
  expect((await source(profile, "p1")).lookalike.state).toBe("ready");

  await shop.finished((await ok(step(profile, "switch", { force: true }))).body.job);
  expect((await source(profile, "p1")).lookalike).toMatchObject({
    state: "failed",
    error: expect.stringContaining("404"),
  });
  expect(reasonOf(await submit({ type: "retire_model", profile }))).toMatch(/^409 1 products/);

  await shop.finished((await ok(step(profile, "rollback"))).body.job);
  expect(await showing(profile, 1)).toEqual(["p1"]);
  const { body } = await shop.direct("GET", `/${profile}/_doc/p1`);
  expect([body._version, body._source.lookalike.state]).toEqual([5, "ready"]);
});

const replacePicture = (profile, n, garment) =>
  shop.images.answer(shop.images.url(n, `${profile}=${n};`), (_, response) =>
    response.end(shop.images.drawings[garment]),
  );

it("gives both models the picture that a URL shows now", async () => {
  const profile = "replaced";
  const change = { type: "change_model", profile, model: fixture("vit") };
  await stock(profile, 3);
  await done(change);
  await done({ type: "retire_model", profile });
  for (const n of [0, 1]) replacePicture(profile, n, n + 5);
  await done({ type: "refresh", profile });
  shop.images.answer(shop.images.url(1, `${profile}=1;`), (_, response) =>
    response.writeHead(404).end(),
  );
  // The model that comes back remembers the old pictures.
  expect(await done(change)).toMatchObject({ products: 2, lacking: 1 });
  expect(await showing(profile, 5, "vit")).toEqual(["p0"]);
  expect(await showing(profile, 1, "vit")).toEqual([]);

  // Here it is the active model that is behind.
  await done({ type: "retire_model", profile });
  replacePicture(profile, 2, 7);
  await done({ ...change, model: fixture("siglip") });
  for (const model of ["dinov2", "siglip"])
    expect(await showing(profile, 7, model)).toEqual(["p2"]);
});

it("finds the products that a rebuild copies during a change", async () => {
  const profile = "rebuilt";
  await stock(profile, 2, { indices: ["rebuilt", "rebuilt_*"] });
  const copy = async (index, id) =>
    ok(shop.direct("PUT", `/${index}/_doc/${id}?refresh`, await source(profile, id)));
  const mappings = { dynamic: false };
  for (const index of ["rebuilt_2", "rebuilt_3"])
    await ok(shop.call("PUT", `/${index}`, { mappings }));
  await cramp("rebuilt_3");
  const change = { type: "change_model", profile, model: fixture("vit"), versioning: "internal" };
  await done(change);
  await copy("rebuilt_2", "p1");
  expect(await showing("rebuilt_2", 1, "vit")).toEqual(["p1"]);

  // This index could not map the vector that it is given.
  await copy("rebuilt_3", "p1");
  await limitFields("rebuilt_3", 1000);
  expect(await done({ ...change, activate: true })).toMatchObject({ lacking: 0, active: true });
  expect(await showing("rebuilt_3", 1)).toEqual(["p1"]);
  expect((await source("rebuilt_3", "p1")).lookalike.private_v1.waiting).toBeFalsy();
});

it("leaves an admin's roll-back alone, also the second time", async () => {
  const profile = "undone";
  await stock(profile, 1);
  const change = { type: "change_model", profile, model: fixture("vit") };
  await done(change);
  await ok(step(profile, "switch"));
  await shop.finished((await ok(step(profile, "rollback"))).body.job);
  const image = shop.images.url(5, "undone-late");
  await ok(shop.direct("POST", `/${profile}/_update/p0?refresh`, { doc: { image } }));
  const release = shop.images.hold(image);
  const id = await shop.startJob({ ...change, activate: true });
  await eventually(() => shop.images.fetchesOf("undone-late") > 0);
  await ok(step(profile, "switch", { force: true }));
  await ok(step(profile, "rollback"));
  release();
  expect((await shop.finished(id)).result).toMatchObject({ active: false, lacking: 0 });
});

it("keeps part of its progress for the codebook", () => {
  const shown = [];
  const { filling, planning } = twoStages((...each) => shown.push(each), true);
  filling(100, 100, "checkpoint");
  planning(500, 1000, { codebook: 1 });
  planning(1000, 1000);
  expect(shown).toEqual([
    [100, 151, "checkpoint"],
    [125, 151],
    [151, 151],
  ]);
});

it("does not credit an automatic audit with what another job may have done", async () => {
  const layout = { profile: { name: "shop", precision_target: 0.99 }, space: {} };
  let exact = false;
  const parts = {
    background: { profiles: { indicesForJob: async () => [{ name: "products", layout }] } },
    proven: { of: () => ({ probings: [], exact }) },
  };
  const summaries = [];
  const changes = { record: ({ summary }) => summaries.push(summary) };
  const run = (name, automatic, work) =>
    loggingPlanChanges(name, { run: work }, parts, changes).run({}, { layout, automatic });
  const flip = async () => {
    exact = !exact;
  };
  await run("audit", true, () => run("train_codebook", false, flip));
  await run("audit", true, flip);
  expect(summaries).toEqual([
    "One of the jobs audit, train_codebook changed the plan of products: scan → exact",
    "The job audit changed the plan of products: exact → scan",
  ]);
});

describe("after a model's files have changed", () => {
  const profile = "adopting";
  const change = () => ({
    type: "change_model",
    profile,
    model: join(shop.dataDir, profile),
    activate: true,
  });

  it("adopts them without waiting for the model that has failed", async () => {
    const { model } = change();
    cpSync(fixture("clip"), model, { recursive: true });
    await stock(profile, 2, { model });
    editJson(join(model, "preprocessor_config.json"), { image_mean: [0.3, 0.2, 0.1] });
    await shop.start();
    await put(profile, "late", { image: shop.images.url(4, profile) });
    expect(await done(change())).toMatchObject({ active: true, lacking: 0 });
    await eventually(async () => (await showing(profile, 4)).includes("late"));
  });

  it("does not go back to the old ones by their shared name", async () => {
    expect(reasonOf(await submit(change()))).toMatch(/^409 .*already.*give its id/);
    await ok(shop.admin("DELETE", path(profile)));
  });
});

describe("while the model on standby is down", () => {
  const profile = "down";
  const url = (garment) => shop.images.url(garment, profile);

  beforeAll(async () => {
    const folder = join(shop.dataDir, "down");
    cpSync(fixture("clip"), folder, { recursive: true });
    await stock(profile, 1);
    await done({ type: "change_model", profile, model: folder });
    renameSync(folder, `${folder}-away`);
    await shop.start({ LOOKALIKE_REPAIR_SECONDS: "1" });
  });

  it("repairs an image that changes past the sidecar", async () => {
    await put(profile, "past", { image: url(5) });
    await ok(shop.direct("POST", `/${profile}/_update/past`, { doc: { image: url(6) } }));
    await eventually(async () => (await showing(profile, 6)).includes("past"));
    expect(await showing(profile, 5)).toEqual([]);
  });

  it("finishes one field's image after an update of the other in the same bulk", async () => {
    shop.images.answer(url(7), (_, response) => response.writeHead(503).end());
    const lines = [
      [{ index: { _id: "twice" } }, { image: url(7) }],
      [{ update: { _id: "twice" } }, { doc: { back: url(8) } }],
    ];
    await ok(shop.call("POST", `/${profile}/_bulk`, ndjson(...lines.flat())));
    shop.images.answer(url(7), (_, response) => response.end(shop.images.drawings[7]));
    expect((await source(profile, "twice")).lookalike.state).toBe("pending");
    await eventually(async () => (await showing(profile, 7)).includes("twice"));
  });

  it("drops its vector of a picture that a refresh has replaced, and catches up", async () => {
    const { id } = (await modelsOf(profile)).standby;
    replacePicture(profile, 0, 9);
    await done({ type: "refresh", profile, query: { ids: { values: ["p0"] } } });
    expect((await source(profile, "p0")).lookalike.private_v1[id].image_0).toBeNull();
    renameSync(join(shop.dataDir, "down-away"), join(shop.dataDir, "down"));
    await shop.start();
    await eventually(async () => (await modelsOf(profile)).standby.coverage.lacking === 0);
    expect(await showing(profile, 9, id)).toEqual(["p0"]);
  });
});
