import { readFileSync } from "node:fs";
import { beforeAll, describe, expect, it, vi } from "vitest";
import { parseCodebookFile, STARTER_CODEBOOK } from "../../sidecar/tokens/codebook-file.ts";
import { MAIN_VERSIONS } from "./support/engines.ts";
import { idsOf, ndjson, ok } from "./support/http.ts";
import { useShop } from "./support/shop.ts";
import { load, nearest, randomVectors } from "./support/vectors.ts";

// Products gather around some of the starter codebook's cells, as a real shop's do.
const {
  centroids,
  dims,
  id: codebook,
} = parseCodebookFile(readFileSync(STARTER_CODEBOOK, "utf8")).codebook;
const random = randomVectors(3);
const near = (cell) => random.around(centroids.subarray(cell * dims, (cell + 1) * dims), 0.08);
const products = Array.from({ length: 4000 }, (_, at) => ({
  id: `p${at}`,
  embedding: near(at % 100),
  tenth: Math.floor(random.next() * 10),
  cell: at % 100,
}));
const unseen = Array.from({ length: 20 }, (_, at) => near(at * 5));
// A higher target would take more queries to prove, and so more time.
const vectorProfile = {
  vector: { field: "embedding", dims, model: "facebook/dinov2-small" },
  precision_target: 0.92,
  audits: { real_searches: 0 },
};

describe.each(MAIN_VERSIONS)("audits on %s", (version) => {
  const shop = useShop(version, { LOOKALIKE_WATCH_SECONDS: "0" });
  const search = (vector, options, index = "audited") =>
    ok(
      shop.call("POST", `/${index}/_search`, {
        size: 100,
        _source: false,
        query: { lookalike: { vector, ...options } },
      }),
    );
  const planOf = async (...query) => (await search(...query)).headers["lookalike-plan"];
  const audit = (options) =>
    shop.runJob({ type: "audit", profile: "audited", queries: 60, ...options });
  // Its tokens are written already, so this only tunes, without comparing other codebooks.
  const tune = () =>
    shop.runJob({
      type: "write_codebook",
      profile: "audited",
      codebook,
      always_probe: true,
      seed: 1,
    });
  async function precision(queries, filter?, keep = () => true) {
    let found = 0;
    let wanted = 0;
    for (const vector of queries) {
      const truth = nearest(products.filter(keep), vector, 100).map(({ id }) => id);
      found += idsOf(await search(vector, { filter })).filter((id) => truth.includes(id)).length;
      wanted += truth.length;
    }
    return found / wanted;
  }

  beforeAll(async () => {
    const aliases = { "audited-third": { filter: { term: { tenth: 3 } } } };
    await ok(shop.direct("PUT", "/audited", { settings: { number_of_shards: 5 }, aliases }));
    await shop.profile("audited", vectorProfile);
    await load(shop.call, "audited", products);
  });

  it("scans until a plan is proven, and an audit only measures", async () => {
    const before = await audit({ queries: 20 });
    expect(before).toMatchObject({ state: "done", progress: { done: before.progress.total } });
    expect(before.result).toMatchObject({ precision: 1, indices: [{ plan: { name: "scan" } }] });
    expect(await planOf(unseen[0])).toBe("scan");
    const [{ plan, codebooks }] = (await tune()).result.indices;
    expect(plan).toMatchObject({ name: "probe", codebook });
    expect(codebooks[0].checked.precision.lower).toBeGreaterThanOrEqual(0.92);
    expect(await planOf(unseen[0])).toBe("probe");
  }, 240_000);

  it("holds the target on unseen queries, with and without filters, after a restart", async () => {
    await shop.start();
    const plans = await Promise.all(unseen.map((vector) => planOf(vector)));
    expect(plans.filter((plan) => plan === "probe").length).toBeGreaterThan(10);
    expect(await precision(unseen)).toBeGreaterThanOrEqual(0.92);
    expect(await precision(unseen, { term: { tenth: 3 } }, ({ tenth }) => tenth === 3)).toBe(1);
    expect(await precision(unseen, { term: { cell: 99 } }, ({ cell }) => cell === 99)).toBe(1);
  });

  it("scans whatever the tuner did not measure", async () => {
    expect(await planOf(unseen[0], { exact: true })).toBe("exact");
    expect(await planOf(unseen[0], { k: 101 })).toBe("scan");
    expect(await planOf(unseen[0], {}, "audited-third")).toBe("scan");
    expect(await planOf(random.any(dims))).toBe("scan");
    await shop.profile("audited", { ...vectorProfile, precision_target: 0.999 });
    expect(await planOf(unseen[0])).toBe("scan");
    await shop.profile("audited", { ...vectorProfile, precision_target: 0.5 });
    expect(await planOf(unseen[0])).toBe("probe");
    await shop.profile("audited", vectorProfile);
  });

  it("finds a product whose tokens another codebook wrote, or none", async () => {
    const { body } = await shop.direct("GET", "/audited/_source/p0?_source_includes=lookalike");
    const [space] = Object.keys(body.lookalike.private_v1);
    for (const [id, tokens] of [
      ["p0", [12345]],
      ["p100", null],
    ]) {
      const doc = { lookalike: { private_v1: { [space]: { embedding_0: { tokens } } } } };
      await ok(shop.direct("POST", `/audited/_update/${id}?refresh`, { doc }));
    }
    const reply = await search(unseen[0]);
    expect(reply.headers["lookalike-plan"]).toBe("probe");
    expect(idsOf(reply)).toEqual(expect.arrayContaining(["p0", "p100"]));
  });

  it("lends its plan to a rebuild of the same catalogue, and not to another catalogue", async () => {
    await shop.profile("audited", { ...vectorProfile, indices: ["audited", "audited_*"] });
    await load(shop.call, "audited_rebuilt", products.slice(50));
    await load(
      shop.call,
      "audited_other",
      products.filter(({ cell }) => cell < 50),
    );
    expect(await planOf(unseen[0], {}, "audited_rebuilt")).toBe("probe");
    expect(await planOf(unseen[0], {}, "audited_other")).toBe("scan");
  });

  it("tells near-duplicates apart when it probes", async () => {
    const twins = Array.from({ length: 400 }, (_, at) => ({
      id: `twin${at}`,
      embedding: random.around(unseen[1], 0.003),
    }));
    await load(shop.call, "audited_rebuilt", twins);
    const truth = nearest(twins, twins[0].embedding, 100).map(({ id }) => id);
    const probed = async () => {
      const reply = await search(twins[0].embedding, {}, "audited_rebuilt");
      expect(reply.headers["lookalike-plan"]).toBe("probe");
      expect(idsOf(reply).filter((id) => truth.includes(id)).length).toBeGreaterThanOrEqual(98);
    };
    // The cells are counted again within seconds.
    await vi.waitFor(probed, { timeout: 30_000, interval: 500 });
    await ok(shop.call("DELETE", "/audited_rebuilt,audited_other"));
  });

  it("fills the page after most products are deleted", async () => {
    const gone = products.filter((_, at) => at >= 300).map(({ id }) => ({ delete: { _id: id } }));
    await ok(shop.call("POST", "/audited/_bulk?refresh", ndjson(...gone)));
    const truth = nearest(products.slice(0, 300), unseen[0], 100).map(({ id }) => id);
    await vi.waitFor(async () => expect(idsOf(await search(unseen[0]))).toEqual(truth), {
      timeout: 50_000,
      interval: 200,
    });
  });

  it("withdraws probing where it cannot be proven, and says why", async () => {
    const gone = products.slice(60, 300).map(({ id }) => ({ delete: { _id: id } }));
    await ok(shop.call("POST", "/audited/_bulk?refresh", ndjson(...gone)));
    expect((await tune()).result.indices[0]).toMatchObject({
      plan: { name: "scan" },
      codebooks: [{ reason: expect.stringMatching(/too few/) }],
    });
    expect(await planOf(unseen[0])).toBe("scan");
  });

  it("explains a job that cannot run", async () => {
    const submit = async (body) =>
      (await shop.admin("POST", "/_lookalike/jobs", body)).body.error.reason;
    expect(await submit({ type: "dance", profile: "audited" })).toMatch(
      /no job type \[dance\].*audit/,
    );
    expect(await submit({ type: "audit", profile: "absent" })).toMatch(/no profile \[absent\]/);
    expect(await submit({ type: "audit", profile: "audited", querys: 1 })).toMatch(/querys/);
    await shop.profile("audited-empty", vectorProfile);
    await ok(shop.call("PUT", "/audited-empty"));
    const failed = await audit({ profile: "audited-empty" });
    expect(failed).toMatchObject({ state: "failed", error: expect.stringMatching(/no document/) });
  });
});
