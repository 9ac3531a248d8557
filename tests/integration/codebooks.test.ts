import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { mean } from "simple-statistics";
import { beforeAll, describe, expect, it } from "vitest";
import { STARTER_CODEBOOK } from "../../sidecar/tokens/codebook-file.ts";
import { catalogue, clusteredProfile, judged, vectorNear } from "./support/clusters.ts";
import { commandFor } from "./support/commands.ts";
import { MAIN_VERSIONS } from "./support/engines.ts";
import { ok } from "./support/http.ts";
import { useShop } from "./support/shop.ts";
import { load } from "./support/vectors.ts";

describe.each(MAIN_VERSIONS)("the life of codebooks on %s", (version) => {
  const shop = useShop(version, { LOOKALIKE_WATCH_SECONDS: "0", LOOKALIKE_REPAIR_SECONDS: "0" });
  const products = catalogue(1200);
  const path = "/_lookalike/profiles/coded/codebooks";
  const get = async (rest = "") => (await ok(shop.admin("GET", path + rest))).body;
  const states = async () => (await get()).codebooks.map(({ m, state }) => `${m} ${state}`);
  const search = (vector) => judged(shop, "coded", products, { vector });
  const tokensOf = async (id) =>
    (await shop.direct("GET", `/coded/_source/${id}`)).body.lookalike.private_v1.own_12.embedding_0
      .tokens;
  const refusal = async (job) =>
    (await shop.admin("POST", "/_lookalike/jobs", { profile: "coded", ...job })).body.error.reason;
  const adoption = { profile: "coded", activate: true, always_probe: true, seed: 1 };
  let first;
  let second;

  beforeAll(async () => {
    await shop.profile("coded", {
      ...clusteredProfile,
      audits: { real_searches: 0 },
    });
    await load(shop.call, "coded", products);
  });

  it("trains one, writes its tokens and serves it", async () => {
    const job = await shop.runJob({ type: "train_codebook", k: 24, ...adoption });
    expect(job).toMatchObject({
      error: null,
      result: { written: 1200, codebook: { state: "active" } },
    });
    first = job.result.codebook.id;
    const found = await Promise.all(
      products.slice(0, 10).map(({ embedding }) => search(embedding)),
    );
    expect(found.map(({ plan }) => plan)).toContain("probe");
    const [health] = (await get(`/${first}`)).indices;
    expect(health).toMatchObject({ coverage: 1, balance: { empty_share: 0 } });
    expect(Math.abs(health.drift)).toBeLessThan(0.3);

    const cell = (await tokensOf("p0"))[0] % 2 ** 24;
    const listed = await get(`/${first}/cells/${cell}?size=1000`);
    expect(listed.products.map(({ id }) => id)).toContain("p0");
    expect(listed.total).toBe((await get(`/${first}/cells`)).images[cell]);
  });

  it("keeps searches and writes right through a rewrite, a restart and a switch", async () => {
    const id = await shop.startJob({
      type: "train_codebook",
      m: 3,
      k: 16,
      max_per_second: 800,
      ...adoption,
    });
    const precisions = [];
    let restarted = false;
    for (let at = 0; !(await shop.job(id)).finished_at; at++) {
      const product = products[(at * 37) % products.length];
      product.embedding = vectorNear(at);
      await load(shop.call, "coded", [product]);
      const { ids, precision } = await search(product.embedding);
      expect(ids[0]).toBe(product.id);
      precisions.push(precision);
      if (!restarted && (await shop.job(id)).progress.done > 200) {
        restarted = true;
        expect(await states()).toEqual(["3 standby", "1 active"]);
        await shop.start();
      }
      await setTimeout(100);
    }
    expect([restarted, mean(precisions) > 0.9]).toEqual([true, true]);
    second = (await shop.job(id)).result.codebook.id;
    expect(await states()).toEqual(["3 active", "1 standby"]);
    for (const each of [first, second]) expect((await get(`/${each}`)).indices[0].coverage).toBe(1);
    const { body } = await shop.direct("GET", "/coded/_source/p37?_source_includes=embedding,lot");
    expect({ id: "p37", ...body }).toEqual(products[37]);
  });

  it("rolls back at once, with the old plan, and retires the other", async () => {
    expect(await refusal({ type: "retire_codebook", codebook: second })).toMatch(/is active/);
    await ok(shop.admin("POST", `${path}/rollback`));
    const { body } = await shop.admin("GET", "/_lookalike/profiles/coded/precision");
    expect(body.indices[0].plan).toMatchObject({ name: "probe", codebook: first });
    expect((await shop.admin("DELETE", `${path}/${second}`)).status).toBe(409);
    expect(await tokensOf("p1")).toHaveLength(4);
    await shop.runJob({ type: "retire_codebook", profile: "coded", codebook: second });
    expect(await tokensOf("p1")).toHaveLength(1);
    expect((await get(`/${second}`)).indices[0].coverage).toBe(0);
    expect((await shop.admin("POST", `${path}/rollback`)).status).toBe(409);
    expect(await refusal({ type: "audit", codebook: second })).toMatch(/not written/);
  });

  it.runIf(version === MAIN_VERSIONS[0])("exports and imports from the command line", async () => {
    const lookalike = (...args) => commandFor(shop)("codebooks", ...args, "--index", "coded");
    expect((await lookalike("export", `${second}`, "saved.json")).exitCode).toBe(0);
    await ok(shop.admin("DELETE", `${path}/${second}`));
    expect((await lookalike("import", "saved.json")).stdout).toContain(
      `${second}  stored  m=3, k=16`,
    );

    const file = readFileSync(join(shop.dataDir, "saved.json"), "utf8");
    const reasonFor = async (text) => (await shop.admin("POST", path, text)).body.error.reason;
    expect(await reasonFor(file.replace("own_12", "clip"))).toMatch(/model \[clip\].*\[own_12\]/);
    expect(await reasonFor(readFileSync(STARTER_CODEBOOK))).toMatch(/384 dimensions.*12/);
    expect((await shop.admin("POST", path, `\ufeff${file}`)).body.id).toBe(second);
    expect(await reasonFor(file.slice(0, 200))).toMatch(/not JSON/);
  });

  it("refuses what cannot be trained or rewritten", async () => {
    expect(await refusal({ type: "train_codebook", m: 13 })).toMatch(/12 dimensions/);
    expect(await refusal({ type: "train_codebook", k: 5000 })).toMatch(/there are 1200/);
    expect(await refusal({ type: "write_codebook", codebook: 5 })).toMatch(/no codebook \[5\]/);
    await ok(shop.call("PUT", "/coded/_doc/new?version=9&version_type=external_gte", { lot: 1 }));
    expect(await refusal({ type: "train_codebook", activate: true })).toMatch(
      /external_gte.*"rewrite": false/,
    );
  });
});
