import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { startEngine } from "../../sidecar/engine/launcher.ts";
import { NO_AUTO_CREATE } from "../../sidecar/indexing/background/conditional-write.ts";
import { readSettings } from "../../sidecar/settings.ts";
import { VERSIONS } from "./support/engines.ts";
import { ndjson, ok } from "./support/http.ts";
import { eventually, useShop } from "./support/shop.ts";
import { load } from "./support/vectors.ts";

const noWait = { "lookalike-wait": "0" };

describe.each(VERSIONS)("pending documents on %s", (version) => {
  const shop = useShop(version, {
    LOOKALIKE_WRITE_WAIT_SECONDS: "0.5",
    LOOKALIKE_IMAGE_TIMEOUT_SECONDS: "300",
  });
  const image = (...parts) => shop.images.url(...parts);
  const get = async (index, id) => (await shop.call("GET", `/${index}/_doc/${id}`)).body;
  const addedTo = async (index, id) => (await get(index, id))._source?.lookalike;
  const reaches = (state, index, id) =>
    eventually(async () => (await addedTo(index, id))?.state === state);
  /** Leaves the worker with the document read and its image on the way. */
  async function interruptWorker(path, query) {
    const release = shop.images.hold(image(0, query));
    await ok(shop.call("PUT", path, { image: image(0, query) }, noWait));
    await eventually(() => shop.images.fetchesOf(query));
    return release;
  }
  /** The worker takes one host's documents in order, so this one comes after those before it. */
  async function workerCatchesUp(index, parameters = "") {
    const id = `marker${shop.images.fetched.length}`;
    await ok(
      shop.call("PUT", `/${index}/_doc/${id}${parameters}`, { image: image(4, id) }, noWait),
    );
    await reaches("ready", index, id);
  }

  beforeAll(async () => {
    // Without color tags, so that the added field can be compared whole.
    await shop.profile("late", {
      indices: ["late-*"],
      images: ["image", "gallery"],
      color_threshold: 1,
    });
    await shop.sidecar.embedder.ready();
  });

  it("stores a product whose image is slow as pending, and finishes it", async () => {
    const release = shop.images.hold(image(1, "slow"));
    await ok(shop.call("PUT", "/late-a/_doc/1", { image: image(0) }, { "lookalike-wait": "60" }));
    await ok(shop.call("POST", "/late-a/_update/1", { doc: { image: image(1, "slow") } }));
    expect(await addedTo("late-a", "1")).toEqual({ state: "pending" });
    expect(await shop.picturedAs("late-a", "1")).toEqual([]);
    // Another field's finished image does not make it ready.
    await ok(shop.call("POST", "/late-a/_update/1", { doc: { gallery: image(0) } }));
    expect(await addedTo("late-a", "1")).toEqual({ state: "pending" });
    release();
    await reaches("ready", "late-a", "1");
    expect(await shop.picturedAs("late-a", "1")).toEqual([0, 1]);
    expect(shop.images.fetchesOf("slow")).toBe(1);
  });

  it("settles the state of a product that one bulk writes twice", async () => {
    const lines = [
      { index: { _id: "2" } },
      { image: image("gone") },
      { update: { _id: "2" } },
      { doc: { gallery: image(0) } },
    ];
    await ok(shop.call("POST", "/late-a/_bulk", ndjson(...lines)));
    await reaches("failed", "late-a", "2");
    expect(await shop.picturedAs("late-a", "2")).toEqual([0]);
  });

  it("marks every product of a very large bulk", async () => {
    await shop.profile("huge", { vector: { field: "embedding", dims: 2 } });
    await load(
      shop.call,
      "huge",
      Array.from({ length: 20_300 }, (_, at) => ({ id: `${at}`, embedding: [1, at] })),
    );
    await eventually(async () => (await shop.count("huge", "lookalike.state:ready")) === 20_300);
  });

  it("finishes other hosts' products while one host hangs", async () => {
    const release = shop.otherImages.hold("*");
    const hanging = Array.from({ length: 300 }, (_, at) => ({
      id: `h${at}`,
      image: shop.otherImages.url("gone", `${at}`),
    }));
    const healthy = Array.from({ length: 5 }, (_, at) => ({
      id: `ok${at}`,
      image: image(at, "healthy"),
    }));
    await load((...request) => shop.call(...request, noWait), "late-hosts", [
      ...hanging,
      ...healthy,
    ]);
    await eventually(async () => (await shop.count("late-hosts", "lookalike.state:ready")) === 5);
    await ok(
      shop.call(
        "PUT",
        "/late-hosts/_doc/live",
        { image: image(2, "live") },
        { "lookalike-wait": "30" },
      ),
    );
    expect(await addedTo("late-hosts", "live")).toEqual({ state: "ready" });
    expect(await shop.count("late-hosts", "lookalike.state:pending")).toBe(300);
    expect(shop.otherImages.fetched.length).toBeLessThanOrEqual(32);
    release();
    await eventually(
      async () => (await shop.count("late-hosts", "lookalike.state:failed")) === 300,
    );
  });

  it("retries a passing failure with back-off, and a lasting one not at all", async () => {
    const answers = [503, 429];
    shop.images.answer(image(3, "flaky"), (_, response) =>
      response.writeHead(answers.shift() ?? 200).end(shop.images.drawings[3]),
    );
    await load(shop.call, "late-a", [
      { id: "flaky", image: image(3, "flaky") },
      { id: "dead", image: image("gone", "dead") },
    ]);
    expect(await addedTo("late-a", "flaky")).toEqual({
      state: "pending",
      error: expect.stringMatching(/503/),
    });
    await eventually(async () => /429/.test((await addedTo("late-a", "flaky")).error));
    const { waiting } = (await shop.direct("GET", "/late-a/_source/flaky")).body.lookalike
      .private_v1;
    expect(waiting).toMatchObject({ attempts: 1, due: expect.any(Number) });
    await reaches("ready", "late-a", "flaky");
    expect(Date.now()).toBeGreaterThanOrEqual(waiting.due);
    expect(await addedTo("late-a", "flaky")).toEqual({ state: "ready" });
    expect([shop.images.fetchesOf("flaky"), shop.images.fetchesOf("dead")]).toEqual([3, 1]);
  });

  describe.each([
    ["internal", () => ""],
    ["external", (n) => `?version=922337203685477580${n}&version_type=external`],
  ])("with %s versions", (kind, at) => {
    const index = `late-${kind}`;

    it("does not overwrite a newer write", async () => {
      const release = await interruptWorker(`/${index}/_doc/newer${at(1)}`, `${kind}-newer`);
      await ok(shop.direct("PUT", `/${index}/_doc/newer${at(2)}`, { title: "no image now" }));
      release();
      await workerCatchesUp(index, at(1));
      expect((await get(index, "newer"))._source).toEqual({ title: "no image now" });
    });

    it("does not revive a deleted product", async () => {
      const release = await interruptWorker(`/${index}/_doc/deleted${at(1)}`, `${kind}-deleted`);
      await ok(shop.direct("DELETE", `/${index}/_doc/deleted${at(2)}`));
      release();
      await workerCatchesUp(index, at(1));
      expect((await get(index, "deleted")).found).toBe(false);
    });

    it("does not revive a deleted index", async () => {
      const release = await interruptWorker(`/${index}-gone/_doc/1${at(1)}`, `${kind}-index`);
      await ok(shop.direct("DELETE", `/${index}-gone`));
      release();
      await workerCatchesUp(index, at(1));
      expect((await shop.direct("HEAD", `/${index}-gone`)).status).toBe(404);
    });

    it.each(["12345678901234567.89", "10.50", "0.0005"])(
      "keeps the number %s and the application's next version",
      async (number) => {
        const settings = version === "9.2.0" ? { "mapping.exclude_source_vectors": false } : {};
        await ok(shop.direct("PUT", `/${index}-${number}`, { settings }));
        const own = `{"price": ${number}, // cents\n "image": "${image(1, `${kind}-bytes`)}"`;
        await ok(shop.call("PUT", `/${index}-${number}/_doc/1${at(1)}`, `${own}}`, noWait));
        const stored = async () => (await shop.call("GET", `/${index}-${number}/_source/1`)).text;
        await eventually(async () => (await stored()).includes("ready"));
        expect((await stored()).replace("\r", "\n")).toBe(`${own},"lookalike":{"state":"ready"}}`);
        await ok(shop.direct("PUT", `/${index}-${number}/_doc/1${at(2)}`, {}));
      },
    );

    it("leaves a keyword that was sent as a decimal findable by its spelling", async () => {
      const name = `${index}-keywords`;
      const keyword = { type: "keyword" };
      const properties = {
        size: keyword,
        price: { type: "float", fields: { raw: keyword } },
        variants: { type: "nested", properties: { size: keyword } },
        traits: { type: "flattened" },
      };
      await ok(shop.direct("PUT", `/${name}`, { mappings: { properties } }));
      const product = `{"size": [10.50, 10.5, 0.0005, 12345678901234567.89], "price": 19.90,
        "variants": [{"size": 7.50}, {"size": 8}], "traits": {"heel": 2.50},
        "image": "${image(1, `${kind}-keywords`)}"}`;
      await ok(shop.call("PUT", `/${name}/_doc/1${at(1)}`, product, noWait));
      await reaches("ready", name, "1");
      const filter = [
        ...["10.50", "10.5", "0.0005", "12345678901234567.89"].map((size) => ({ term: { size } })),
        { term: { "price.raw": "19.90" } },
        { term: { "traits.heel": "2.50" } },
        { nested: { path: "variants", query: { term: { "variants.size": "7.50" } } } },
      ];
      async function missed() {
        await ok(shop.direct("POST", `/${name}/_refresh`));
        const counts = filter.map((query) => shop.direct("POST", `/${name}/_count`, { query }));
        return (await Promise.all(counts)).flatMap(({ body }, n) => (body.count ? [] : filter[n]));
      }
      expect(await missed()).toEqual([]);

      const { result } = await shop.runJob({ type: "remove", profile: "late", index: name });
      expect([result.written, await missed()]).toEqual([1, []]);
    });
  });

  it.each([
    ["gte", {}, "?version=1&version_type=external_gte", /external_gte/],
    ["pruned", { mappings: { _source: { excludes: ["secret"] } } }, "", /_source/],
    [
      "forgetful",
      { settings: { gc_deletes: "1s" } },
      "?version=1&version_type=external",
      /gc_deletes/,
    ],
  ])(
    "waits for the image, and refuses a backfill, where a rewrite is unsafe: %s",
    async (name, creation, parameters, reason) => {
      await ok(shop.direct("PUT", `/late-${name}`, creation));
      await ok(
        shop.call("PUT", `/late-${name}/_doc/1${parameters}`, { image: image(0, name) }, noWait),
      );
      expect(await addedTo(`late-${name}`, "1")).toEqual({ state: "ready" });
      const job = {
        type: "backfill",
        profile: "late",
        index: `late-${name}`,
        versioning: "internal",
      };
      const refused = await shop.admin("POST", "/_lookalike/jobs", job);
      expect([refused.status, refused.body.error.reason]).toEqual([
        409,
        expect.stringMatching(reason),
      ]);
    },
  );

  it("sends background bulks that cannot create an index", async () => {
    const lines = ndjson({ index: { _id: "1", version: 5, version_type: "external_gte" } }, {});
    const { body } = await shop.direct("POST", "/late-absent/_bulk", lines + NO_AUTO_CREATE);
    expect(body.items[0].index.status).toBe(404);
    expect((await shop.direct("HEAD", "/late-absent")).status).toBe(404);
  });

  it("learns nothing from a write that the cluster refuses, and can be told to forget", async () => {
    const versioningOf = async (name) => {
      const { indices } = (await shop.admin("GET", "/_lookalike/profiles/late/status")).body;
      return indices.find(({ index }) => index === name).versioning;
    };
    await shop.call("PUT", "/late-a/_doc/refused?version_type=external_gte", { image: image(0) });
    expect([await versioningOf("late-a"), await versioningOf("late-gte")]).toEqual([
      "internal",
      "external_gte",
    ]);
    await ok(shop.admin("DELETE", "/_lookalike/profiles/late/versioning"));
    expect(await versioningOf("late-gte")).toBeNull();
  });

  it("keeps taking writes without the model, and finishes them once it is back", async () => {
    await shop.start({ LOOKALIKE_DEVICE: "cuda" });
    await ok(shop.call("PUT", "/late-a/_doc/modelless", { image: image(2, "modelless") }));
    expect((await addedTo("late-a", "modelless")).state).toBe("pending");
    await shop.start();
    await reaches("ready", "late-a", "modelless");
  });
});

describe("a cluster that takes 100 KB", () => {
  let engine;
  afterAll(() => engine.stop());
  const shop = useShop(async () => {
    const settings = { "http.max_content_length": "100kb" };
    engine = await startEngine({
      cacheDir: readSettings(process.env).cacheDir,
      heapMb: 512,
      settings,
    });
    return engine.url;
  });
  /** A bulk of products with one image, that is `bytes` long. */
  function bulkOf(bytes, action = {}, length = 200) {
    const lines = Array.from({ length }, (_, at) => [
      { index: { _id: `${at}`, ...action } },
      { image: shop.images.url(0) },
    ]).flat();
    return ndjson(...lines, " ".repeat(bytes - ndjson(...lines).length - 1));
  }

  beforeAll(() => shop.profile("small", { indices: ["small-*"], images: ["image"] }));

  it.each([
    ["some vectors", 40_000],
    ["only bare markers", 102_400 - 200 * 77],
  ])("takes a bulk with room for %s, and the worker finishes it", async (_, bytes) => {
    await ok(shop.call("POST", `/small-${bytes}/_bulk`, bulkOf(bytes)));
    await eventually(
      async () => (await shop.count(`small-${bytes}`, "lookalike.state:ready")) === 200,
    );
  });

  it("leaves unchanged images alone in a bulk of updates that has no room for them", async () => {
    const lines = Array.from({ length: 200 }, (_, at) => [
      { update: { _id: `${at}` } },
      { doc: { image: shop.images.url(0) } },
    ]);
    const { body } = await shop.call("POST", "/small-40000/_bulk", ndjson(...lines.flat()));
    expect(new Set(body.items.map(({ update }) => update.result))).toEqual(new Set(["noop"]));
  });

  it("takes a bulk with no room at all, and says so", async () => {
    const reply = await ok(shop.call("POST", "/small-full/_bulk", bulkOf(102_400)));
    expect(reply.headers.warning).toMatch(/200 documents.*size limit/);
  });

  it("marks what does not fit as failed where the worker may not write", async () => {
    await ok(
      shop.call(
        "POST",
        "/small-gte/_bulk",
        bulkOf(30_000, { version: 1, version_type: "external_gte" }, 100),
      ),
    );
    expect(await shop.count("small-gte", "lookalike.state:(ready OR failed)")).toBe(100);
    expect((await shop.call("GET", "/small-gte/_source/99")).body.lookalike.error).toMatch(
      /smaller request/,
    );
  });
});
