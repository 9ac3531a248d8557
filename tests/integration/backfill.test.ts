import getPort from "get-port";
import { describe, expect, it } from "vitest";
import { VERSIONS } from "./support/engines.ts";
import { ok } from "./support/http.ts";
import { vectorMapping } from "./support/opensearch.ts";
import { eventually, useShop } from "./support/shop.ts";
import { load } from "./support/vectors.ts";

describe.each(VERSIONS)("adopting an index on %s", (version) => {
  const shop = useShop(version, { LOOKALIKE_REPAIR_SECONDS: "0" });
  const image = (...parts) => shop.images.url(...parts);
  const job = (type, profile, options) => ({ type, profile, versioning: "internal", ...options });
  const backfill = async (profile, options) =>
    (await shop.runJob(job("backfill", profile, options))).result;
  const stored = async (index, id) =>
    (await shop.direct("GET", `/${index}/_source/${id}?_source_includes=*`)).body;
  /** An index from before its profile. Products share five images. */
  async function existing(index, count, creation = {}) {
    const products = Array.from({ length: count }, (_, at) => ({
      id: `${at}`,
      n: at,
      image: image(at % 5, index),
    }));
    await ok(shop.direct("PUT", `/${index}`, { settings: { number_of_shards: 3 }, ...creation }));
    await load(shop.direct, index, products);
    await shop.profile(index, { images: ["image"] });
  }

  it("asks how the application versions its writes, until it has seen one", async () => {
    await existing("ask", 3);
    const submit = () =>
      shop.admin("POST", "/_lookalike/jobs", { type: "backfill", profile: "ask" });
    expect((await submit()).body.error.reason).toMatch(/"versioning": "internal"/);
    await ok(shop.call("POST", "/ask/_update/0", { doc: { price: 1 } }));
    expect((await shop.finished((await submit()).body.id)).result).toMatchObject({ ready: 3 });
    const { body } = await shop.admin("GET", "/_lookalike/profiles/ask/status");
    expect(body.indices).toMatchObject([
      {
        index: "ask",
        ready: 3,
        pending: 0,
        failed: 0,
        other: 0,
        commonest_errors: [],
        versioning: "internal",
      },
    ]);
  });

  it("sees through a wrong answer, and leaves the application its next version", async () => {
    await ok(
      shop.direct("PUT", "/mistaken/_doc/1?version=500&version_type=external", { image: image(0) }),
    );
    await shop.profile("mistaken", { images: ["image"] });
    expect(await backfill("mistaken")).toMatchObject({ ready: 1 });
    await ok(shop.direct("PUT", "/mistaken/_doc/1?version=501&version_type=external", {}));
  });

  it("goes from a dry run to a pilot to the whole index, and then has nothing to do", async () => {
    await existing("old", 250);
    await load(shop.direct, "old", [
      { id: "bare" },
      { id: "two", image: [image(0, "old"), image("gone")] },
    ]);
    const dry = await backfill("old", { dry_run: true, versioning: undefined });
    expect(dry).toMatchObject({
      documents: 252,
      documents_to_write: 251,
      images: 252,
      images_to_embed: 6,
      sampled: false,
    });
    expect(dry).toMatchObject({ refusals: [expect.stringMatching(/versioning/)] });
    expect(dry.seconds).toBeGreaterThan(0);
    expect(dry.disk_bytes).toBeGreaterThan(252 * 384 * 4);
    expect([shop.images.fetchesOf("?old"), await shop.count("old", "lookalike.state:*")]).toEqual([
      0, 0,
    ]);

    expect(await backfill("old", { query: { range: { n: { lt: 10 } } } })).toMatchObject({
      documents: 10,
      written: 10,
    });
    expect(await shop.count("old", "lookalike.state:*")).toBe(10);
    expect(await backfill("old")).toMatchObject({
      documents: 252,
      written: 241,
      ready: 250,
      failed: 1,
      other: 1,
      skipped: 0,
    });
    expect(await backfill("old")).toMatchObject({ documents: 252, written: 0 });
    expect(await shop.picturedAs("old", "103")).toEqual([3]);
    expect(shop.images.fetchesOf("?old")).toBe(5);
  });

  it("counts the states of its own products, also of those that have left its query", async () => {
    await existing("counted-apart", 4);
    await load(shop.direct, "counted-apart", [{ id: "broken", image: image("gone") }]);
    const unenriched = { bool: { must_not: { exists: { field: "lookalike.state" } } } };
    const pilot = { query: { range: { n: { lt: 2 } } } };
    await backfill("counted-apart", pilot);
    expect(await backfill("counted-apart", { query: unenriched })).toMatchObject({
      ready: 2,
      failed: 1,
    });
    const flawless = { ready: 2, failed: 0, other: 0, commonest_errors: [] };
    expect(await backfill("counted-apart", pilot)).toMatchObject(flawless);
    expect((await shop.runJob(job("refresh", "counted-apart", pilot))).result).toMatchObject(
      flawless,
    );
  });

  it("names what is wrong with a query", async () => {
    const reply = await shop.admin(
      "POST",
      "/_lookalike/jobs",
      job("backfill", "old", { query: { nope: {} } }),
    );
    expect([reply.status, reply.body.error.reason]).toEqual([
      400,
      expect.stringMatching(/unknown.*\[nope\]/),
    ]);
  });

  it("is throttled, shows its time left, resumes after a restart, and can be cancelled", async () => {
    await existing("paced", 2000);
    const id = await shop.startJob(job("backfill", "paced", { max_per_second: 20 }));
    const passes = (done) =>
      eventually(() => shop.job(id).then(({ progress }) => progress.done > done && progress));
    const before = await passes(30);
    expect(before).toMatchObject({ total: 2000, seconds_left: expect.any(Number) });
    await shop.start();
    expect((await shop.job(id)).progress.done).toBeGreaterThanOrEqual(before.done);
    await passes(before.done + 40);
    await ok(shop.admin("POST", `/_lookalike/jobs/${id}/cancel`));
    expect((await shop.job(id)).state).toBe("cancelled");
    const { written } = await backfill("paced");
    expect(written).toBeGreaterThan(500);
    expect(written).toBeLessThan(2000 - before.done);
    expect(await shop.count("paced", "lookalike.state:ready")).toBe(2000);
  });

  it("outlasts a block on writes, and a restart without the cluster", async () => {
    await existing("blocked", 20);
    const block = (write) =>
      ok(shop.direct("PUT", "/blocked/_settings", { "blocks.write": write }));
    await block(true);
    const id = await shop.startJob(job("backfill", "blocked"));
    await eventually(() => shop.images.fetchesOf("?blocked") === 5);
    await shop.start({ LOOKALIKE_UPSTREAM: `http://127.0.0.1:${await getPort()}` });
    await shop.sidecar.embedder.ready();
    expect((await shop.job(id)).state).toBe("running");
    await shop.start();
    await shop.sidecar.embedder.ready();
    await block(false);
    expect((await shop.finished(id)).result).toMatchObject({ written: 20, skipped: 0 });
  });

  it("is cancelled when its profile is deleted, and passes over an index that is", async () => {
    const started = async (index) => {
      await existing(index, 200);
      const id = await shop.startJob(job("backfill", index, { max_per_second: 10 }));
      await eventually(() => shop.count(index, "lookalike.state:ready"));
      return id;
    };
    const orphan = await started("orphan");
    await ok(shop.admin("DELETE", "/_lookalike/profiles/orphan"));
    expect((await shop.job(orphan)).state).toBe("cancelled");
    const vanishing = await started("vanishing");
    await ok(shop.direct("DELETE", "/vanishing"));
    expect(await shop.finished(vanishing)).toMatchObject({
      state: "done",
      result: { deleted_indices: ["vanishing"] },
    });
  });

  it("gets past a host that hangs", async () => {
    const release = shop.otherImages.hold("*");
    const products = Array.from({ length: 300 }, (_, at) => ({
      id: `${at}`,
      image: at % 100 === 0 ? shop.otherImages.url(0, "stuck") : image(1),
    }));
    await load(shop.direct, "stuck", products);
    await shop.profile("stuck", { images: ["image"] });
    const id = await shop.startJob(job("backfill", "stuck"));
    await eventually(async () => (await shop.count("stuck", "lookalike.state:ready")) === 297);
    expect((await shop.job(id)).state).toBe("running");
    release();
    expect((await shop.finished(id)).result).toMatchObject({ ready: 300, pending: 0 });
  });

  it("rewrites tokens from stored vectors, with no image fetched", async () => {
    await existing("tokens", 10);
    await backfill("tokens", { query: { range: { n: { lt: 5 } } } });
    const before = await stored("tokens", "1");
    const [space] = Object.keys(before.lookalike.private_v1);
    const doc = { lookalike: { private_v1: { [space]: { image_0: { tokens: [1] } } } } };
    await ok(shop.direct("POST", "/tokens/_update/1", { doc }));
    expect(await backfill("tokens", { stored_only: true })).toMatchObject({ written: 1, other: 5 });
    expect(await stored("tokens", "1")).toEqual(before);
    expect(shop.images.fetchesOf("?tokens")).toBe(5);
  });

  it("repairs products that changed past the sidecar: by a backfill, and by itself", async () => {
    await existing("drift", 4);
    await backfill("drift", { query: { range: { n: { lt: 3 } } } });
    const change = (id, doc) => ok(shop.direct("POST", `/drift/_update/${id}?refresh`, { doc }));
    await change("3", { price: 1 });
    await change("0", { image: image(4, "drift-new") });
    await change("1", { image: null });
    await shop.start({ LOOKALIKE_REPAIR_SECONDS: "0.2" });
    await eventually(async () => `${await shop.picturedAs("drift", "0")}` === "4");
    await eventually(async () => (await shop.picturedAs("drift", "1")).length === 0);
    // It is from before the profile, and no backfill has been asked to take it.
    expect((await stored("drift", "3")).lookalike).toBeUndefined();

    // A long back-off belongs to the old image, and not to the one that replaces it.
    const waiting = { host: 1, attempts: 9, due: Date.now() + 3_600_000 };
    await change("0", {
      image: image(1, "drift-newer"),
      lookalike: { state: "failed", private_v1: { waiting, status: { state: "failed" } } },
    });
    await eventually(async () => `${await shop.picturedAs("drift", "0")}` === "1");

    await backfill("drift");
    await ok(shop.direct("PUT", "/drift/_doc/new", { image: image(2, "drift") }));
    await eventually(async () => `${await shop.picturedAs("drift", "new")}` === "2");

    await shop.start();
    await change("2", { image: image(3, "drift") });
    expect(await backfill("drift")).toMatchObject({ written: 1 });
    expect(await shop.picturedAs("drift", "2")).toEqual([3]);
  });

  it("picks up an image that was replaced behind its URL, asking with validators", async () => {
    const shown = { etag: 0, dated: 0, plain: 0, down: 0 };
    const statuses = [];
    for (const kind of Object.keys(shown)) {
      shop.images.answer(image("x", kind), ({ headers }, response) => {
        const n = shown[kind];
        const own =
          { etag: { etag: `"${n}"` }, dated: { "last-modified": new Date(n * 1e6).toUTCString() } }[
            kind
          ] ?? {};
        const current = Object.values(own).includes(
          headers["if-none-match"] ?? headers["if-modified-since"],
        );
        statuses.push(`${kind} ${current ? 304 : 200}`);
        response.writeHead(current ? 304 : n < 0 ? 503 : 200, own).end(shop.images.drawings[n]);
      });
    }
    await shop.profile("swap", { images: ["image"] });
    await load(
      (...request) => shop.call(...request, { "lookalike-wait": "60" }),
      "swap",
      Object.keys(shown).map((id) => ({ id, image: image("x", id) })),
    );
    const refresh = async () => (await shop.runJob(job("refresh", "swap"))).result;
    statuses.length = 0;
    expect(await refresh()).toMatchObject({ written: 0 });
    expect(statuses.sort()).toEqual(["dated 304", "down 200", "etag 304", "plain 200"]);

    Object.assign(shown, { etag: 1, dated: 2, plain: 3, down: -1 });
    expect(await refresh()).toMatchObject({ written: 3, ready: 4, not_checked: 1 });
    // The cache has the new picture too.
    await ok(shop.call("PUT", "/swap/_doc/etag", { image: image("x", "etag"), price: 2 }));
    const pictures = await Promise.all(Object.keys(shown).map((id) => shop.picturedAs("swap", id)));
    expect(pictures).toEqual([[1], [2], [3], [0]]);
  });

  it("reuses the old index's vectors in a rebuild that the cache is too small for", async () => {
    await shop.start({ LOOKALIKE_IMAGE_CACHE_ENTRIES: "1" });
    await shop.profile("nightly", { indices: ["nightly", "nightly_*"], images: ["image"] });
    // So many share the first image that they crowd the others out of one search.
    const products = Array.from({ length: 600 }, (_, at) => ({
      id: `${at}`,
      image: image(Math.max(0, at - 595), "nightly"),
    }));
    await load(
      (...request) => shop.call(...request, { "lookalike-wait": "60" }),
      "nightly_1",
      products,
    );
    await load(shop.call, "nightly_2", products);
    const actions = [
      { add: { index: "nightly_2", alias: "nightly" } },
      { remove_index: { index: "nightly_1" } },
    ];
    await ok(shop.call("POST", "/_aliases", { actions }));
    expect(await shop.count("nightly", "lookalike.state:ready")).toBe(600);
    expect(shop.images.fetchesOf("?nightly")).toBe(5);
    expect(await shop.picturedAs("nightly", "599")).toEqual([4]);
    await shop.start();
  });

  it.each(["internal", "external"])(
    "removes what it added, and nothing else, with %s versions",
    async (versioning) => {
      const index = `leaving-${versioning}`;
      const parameters = (n) =>
        `?routing=r&refresh${versioning === "external" ? `&version=${n}&version_type=external` : ""}`;
      await ok(
        shop.direct("PUT", `/${index}`, {
          mappings: {
            properties: { own: vectorMapping(version, 2) },
          },
        }),
      );
      await shop.profile(index, { images: ["image"] });
      const products = {
        good: { image: image(0), own: [1.5, 2.5] },
        bad: { image: image("gone") },
      };
      for (const [id, product] of Object.entries(products))
        await ok(shop.call("PUT", `/${index}/_doc/${id}${parameters(7)}`, product));
      expect((await shop.runJob({ type: "remove", profile: index })).result).toMatchObject({
        written: 2,
      });
      for (const [id, product] of Object.entries(products)) {
        const { body } = await shop.direct(
          "GET",
          `/${index}/_doc/${id}?routing=r&_source_includes=*`,
        );
        expect([body._routing, body._source]).toEqual(["r", product]);
      }
      await ok(shop.direct("PUT", `/${index}/_doc/good${parameters(8)}`, {}));
    },
  );
});
