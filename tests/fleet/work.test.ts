import { beforeAll, describe, expect, it } from "vitest";
import { ndjson, ok } from "../integration/support/http.ts";
import { eventually } from "../integration/support/shop.ts";
import { backgroundImages, reasonOf, useFleet } from "./support/fleet.ts";

const fleet = useFleet("work");
beforeAll(() => fleet.start());

const PRODUCTS = 40;
const NOW = { "lookalike-wait": "0" };
const urlsOf = (index) =>
  Array.from({ length: PRODUCTS }, (_, n) => fleet.images.url(n % 5, `${index}-${n}-`));
const fill = (call, index, headers) => {
  const lines = urlsOf(index).flatMap((image, _id) => [{ index: { _id: `${_id}` } }, { image }]);
  return ok(call("POST", `/${index}/_bulk?refresh=true`, ndjson(...lines), headers));
};
const allReady = (index) =>
  eventually(async () => (await fleet.count(index, "lookalike.state:ready")) === PRODUCTS);
const shares = () =>
  Promise.all(["first", "second"].map((name) => backgroundImages(fleet.primary, name)));

/** Each image once, and a fair part of them by each sidecar. */
async function expectShared(index, before) {
  expect(urlsOf(index).map(fleet.images.fetchesOf)).toEqual(Array(PRODUCTS).fill(1));
  const added = async () => (await shares()).map((count, at) => count - before[at]);
  await eventually(async () => (await added()).reduce((a, b) => a + b) === PRODUCTS);
  expect(Math.min(...(await added()))).toBeGreaterThan(3);
}

describe("two sidecars", () => {
  it("share a backfill, and embed no image twice", async () => {
    await fleet.index("old");
    await fill(fleet.direct, "old");
    await fleet.profile("old");
    const result = await fleet.runJob({ type: "backfill", profile: "old", versioning: "internal" });
    expect(result).toMatchObject({ documents: PRODUCTS, ready: PRODUCTS, pending: 0, skipped: 0 });
    await expectShared("old", [0, 0]);
  });

  it("try failed images again in a backfill, whoever they fall to", async () => {
    await fleet.profile("broken");
    let status = 404;
    for (const url of urlsOf("broken"))
      fleet.images.answer(url, (_, reply) => reply.writeHead(status).end(fleet.images.drawings[0]));
    await fill(fleet.follower.call, "broken");
    expect(await fleet.count("broken", "lookalike.state:failed")).toBe(PRODUCTS);
    const [before] = await shares();
    status = 200;
    expect(await fleet.runJob({ type: "backfill", profile: "broken" })).toMatchObject({
      ready: PRODUCTS,
    });
    await eventually(async () => (await shares())[0] === before + PRODUCTS);
  });

  it("share the pending documents that one of them has left", async () => {
    const before = await shares();
    await fleet.index("new");
    await fleet.profile("new");
    await fill(fleet.follower.call, "new", NOW);
    await allReady("new");
    await expectShared("new", before);
  });

  it("take no external version that only the other has seen", async () => {
    const { primary, follower, images } = fleet;
    await fleet.index("versioned");
    await fleet.profile("versioned");
    await ok(primary.call("PUT", "/versioned/_doc/plain", { image: images.url(0) }));
    // Versions this low do not give themselves away by outrunning the sequence numbers.
    const lines = urlsOf("versioned").flatMap((image, _id) => [
      { index: { _id: `${_id}`, version: 1, version_type: "external" } },
      { image },
    ]);
    fleet.link.seen.length = 0;
    // Only a heartbeat can tell the primary, so without one the write must not go.
    fleet.link.meddle = ({ url }) => url.includes("roster") && "refuse";
    const write = () =>
      follower.call("POST", "/versioned/_bulk?refresh=true", ndjson(...lines), NOW);
    expect(reasonOf(await write())).toMatch(/^503 /);
    expect(fleet.link.seen.filter((line) => line.includes("/versioned/_bulk?refresh"))).toEqual([]);
    fleet.link.meddle = undefined;
    await ok(write());
    await eventually(
      async () => (await fleet.count("versioned", "lookalike.state:ready")) > PRODUCTS,
    );
    const { body } = await fleet.direct(
      "GET",
      "/versioned/_search?version=true&size=100&_source=false",
    );
    expect(new Set(body.hits.hits.map(({ _version }) => _version))).toEqual(new Set([1]));
  });

  it("keep no vector that one wrote while the other's update was passing through", async () => {
    const { primary, follower, images } = fleet;
    await fleet.profile("raced");
    const [old, dead] = [images.url(1, "raced"), images.url("missing", "raced")];
    const [releaseOld, releaseDead] = [images.hold(old), images.hold(dead)];
    const ids = Array.from({ length: 16 }, (_, n) => `${n}`);
    const bulk = (action, body) => ndjson(...ids.flatMap((_id) => [{ [action]: { _id } }, body]));
    await ok(primary.call("POST", "/raced/_bulk?refresh=true", bulk("index", { image: old }), NOW));
    const updating = follower.call(
      "POST",
      "/raced/_bulk",
      bulk("update", { doc: { image: dead } }),
    );
    await eventually(() => images.fetchesOf(dead) > 0);
    releaseOld();
    await eventually(async () => (await fleet.count("raced", "lookalike.state:ready")) > 0);
    releaseDead();
    await ok(updating);
    for (const id of ids)
      expect(JSON.stringify((await fleet.stored("raced", id))._source)).not.toContain('"vector":[');
  });

  it("take over the share of one that has gone silent", async () => {
    await fleet.profile("orphans");
    fleet.link.meddle = () => "refuse";
    await fill(fleet.primary.call, "orphans", NOW);
    await allReady("orphans");
    expect((await fleet.sidecars()).sidecars).toMatchObject([{ alive: true }, { alive: false }]);
  });
});
