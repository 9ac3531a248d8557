import { readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { commandIn } from "../integration/support/commands.ts";
import { idsOf, ok } from "../integration/support/http.ts";
import { eventually } from "../integration/support/shop.ts";
import { KEY, reasonOf, TOKEN, useFleet } from "./support/fleet.ts";

const fleet = useFleet("following");
const put = (member, id, image, index = "shoes") =>
  member.call("PUT", `/${index}/_doc/${id}?refresh=true`, { image });
const addedTo = async (id, index = "shoes") => (await fleet.stored(index, id))._source.lookalike;
const search = (member, lookalike) =>
  member.call("POST", "/shoes/_search", { query: { lookalike } });
const health = async ({ call }) => (await call("GET", "/_lookalike/health")).status;
const lookalike = ({ dataDir }, ...args) => commandIn(dataDir)([...args, "--data-dir", dataDir]);
let upload;

describe("a follower", () => {
  it("refuses writes while it has no snapshot, and makes no index", async () => {
    const { follower, images } = fleet;
    await follower.start();
    expect(reasonOf(await put(follower, "early", images.url(0)))).toMatch(/^503 .*no snapshot/);
    expect(await health(follower)).toBe(503);
    expect((await follower.call("GET", "/_search")).status).toBe(200);
    expect((await fleet.direct("GET", `/${fleet.state}`)).status).toBe(404);
    await fleet.primary.start();
    await fleet.bothReady();
    expect(await health(follower)).toBe(200);
  });

  it("passes admin requests on, and has a change by the time that it is answered", async () => {
    const { follower, primary, images } = fleet;
    expect((await follower.call("GET", "/_lookalike/profiles")).status).toBe(401);
    await fleet.index("shoes");
    await fleet.profile("shoes");
    await ok(put(follower, 0, images.url(0)));
    await ok(put(primary, 1, images.url(1)));
    expect((await addedTo(0)).state).toBe("ready");
    for (const member of [primary, follower])
      expect(idsOf(await search(member, { url: images.url(0) }))).toEqual(["0", "1"]);
    expect(readdirSync(follower.dataDir).filter((name) => !name.endsWith("token"))).toEqual([]);
  });

  it("follows a color correction, and fetches only the parts that have changed", async () => {
    const { follower, images, link } = fleet;
    // Any admin write first publishes the versioning that the writes above have taught.
    await fleet.profile("shoes");
    await eventually(async () => {
      const { snapshot, sidecars } = await fleet.sidecars();
      return sidecars.every((each) => each.snapshot === snapshot);
    });
    link.seen.length = 0;
    const path = "/_lookalike/profiles/shoes/color/corrections/0";
    await ok(follower.admin("PUT", path, { color: "purple" }));
    // The manifest and one page.
    expect(link.seen.filter((line) => /_doc\/[0-9a-f]{64}$/.test(line))).toHaveLength(2);
    await ok(put(follower, 0, images.url(0)));
    expect((await addedTo(0)).color).toBe("purple");
  });

  it("keeps the state index out of searches, and secrets out of the state index", async () => {
    const url_template = "https://cdn.example/{value}?key=template-secret";
    await fleet.profile("keyed", { images: ["image"], url_template });
    await fleet.direct("POST", `/${fleet.state}/_refresh`);
    for (const path of ["/_search?q=_id:head", "/*/_search?q=_id:head", "/state*/_search"])
      expect(idsOf(await fleet.follower.call("GET", path))).toEqual([]);
    const { text, body } = await fleet.direct("GET", `/${fleet.state}/_search?size=1000`);
    const parts = body.hits.hits.flatMap(({ _source }) => _source.content ?? []);
    expect(parts.length).toBeGreaterThan(2);
    const readable = text + parts.map((part) => Buffer.from(part, "base64"));
    for (const secret of ["template-secret", TOKEN, KEY]) expect(readable).not.toContain(secret);
  });

  it("uses images that were imported to the primary", async () => {
    const { follower, images } = fleet;
    upload = (await ok(follower.admin("POST", "/_lookalike/images", images.drawings[2]))).body.url;
    await ok(put(follower, 2, upload));
    expect((await addedTo(2)).state).toBe("ready");
    expect((await follower.call("GET", upload)).bytes).toEqual(images.drawings[2]);
    await ok(put(follower, "none", `/_lookalike/images/${"0".repeat(64)}`));
    expect((await addedTo("none")).error).toMatch(/primary holds no imported image/);
  });

  it("is in the primary's latency history, alone and with the others", async () => {
    const writes = async (query) =>
      (await fleet.follower.admin("GET", `/_lookalike/latency?kind=write${query}`)).body.overall;
    await eventually(async () => (await writes("&sidecar=second")).requests === 4);
    expect((await writes("&sidecar=first")).requests).toBe(1);
    expect((await writes("")).requests).toBe(5);
    const { snapshot, sidecars } = await fleet.sidecars();
    expect(sidecars).toMatchObject([
      { name: "first", role: "primary", alive: true, snapshot },
      { name: "second", role: "follower", alive: true, snapshot },
    ]);
    const { text } = await ok(fleet.follower.admin("GET", "/_lookalike/metrics"));
    expect(text).toContain(`lookalike_fleet_snapshot ${snapshot}\n`);
  });

  it("serves with the primary down, also after its own restart", async () => {
    const { follower, primary, images } = fleet;
    const unseen = (await ok(primary.admin("POST", "/_lookalike/images", images.drawings[4]))).body;
    await primary.stop();
    await follower.start();
    await ok(put(follower, 3, images.url(3)));
    expect(idsOf(await search(follower, { url: images.url(3) }))[0]).toBe("3");
    expect(reasonOf(await follower.admin("GET", "/_lookalike/jobs"))).toMatch(/^502 .*primary/);
    await ok(put(follower, 4, unseen.url));
    expect(await addedTo(4)).toMatchObject({
      state: "pending",
      error: expect.stringMatching(/primary/),
    });
    await primary.start();
    await eventually(async () => (await addedTo(4)).state === "ready");
  });

  it("takes no snapshot with another key", async () => {
    await fleet.follower.start({ SEAL_KEY: `not-${KEY}` });
    expect(reasonOf(await put(fleet.follower, 9, "x"))).toMatch(/^503 .*LOOKALIKE_SEAL_KEY/);
    await fleet.follower.start();
  });

  it("is given the state again when its index is deleted", async () => {
    await ok(fleet.direct("DELETE", `/${fleet.state}-v1`));
    await eventually(
      async () => (await fleet.direct("GET", `/${fleet.state}/_doc/head`)).status === 200,
    );
    await fleet.follower.start();
    await ok(put(fleet.follower, 5, fleet.images.url(5)));
    expect((await addedTo(5)).state).toBe("ready");
  });
});

describe("a second primary", () => {
  const head = async () => (await fleet.direct("GET", `/${fleet.state}/_doc/head`)).body._source;

  it("is noticed, and overwrites nothing even once the first has stopped", async () => {
    const before = await head();
    const rival = await fleet.member({ ROLE: "primary", NAME: "rival" }).start();
    const named = async () =>
      (await fleet.sidecars()).sidecars.find(({ name }) => name === "rival");
    expect(await eventually(async () => (await named())?.problem)).toMatch(
      /another primary, first/,
    );
    await fleet.primary.stop();
    const profile = { indices: ["hats"], images: ["image"] };
    for (const reply of [
      await rival.admin("PUT", "/_lookalike/profiles/hats", profile),
      await put(rival, 6, fleet.images.url(6)),
      await rival.call("GET", "/_lookalike/health"),
    ])
      expect(reasonOf(reply)).toMatch(/^503 .*another primary, first/);
    await rival.stop();
    expect(await head()).toEqual(before);
    await fleet.primary.start();
  });

  it("is followed once it has been restored from a backup, and the old one no longer is", async () => {
    const { primary, follower, images } = fleet;
    const file = join(fleet.folder(), "state.tar");
    expect((await lookalike(primary, "backup", file)).stdout).toMatch(/keyed, shoes; .*images: 2/);
    await fleet.profile("later");
    expect((await lookalike(primary, "restore", file, "--force")).stderr).toMatch(/stop it first/);
    const restored = fleet.member({ ROLE: "primary", NAME: "restored" });
    expect((await lookalike(restored, "restore", file)).exitCode).toBe(0);

    await restored.start();
    expect(await health(restored)).toBe(503);
    // It must not hold up the one that is running.
    expect((await fleet.profile("latest")).headers.warning).toBeUndefined();
    const { port } = new URL(primary.sidecar.url);
    await restored.stop();
    await primary.stop();
    await restored.start({ PORT: port });
    await fleet.profile("boots");
    for (const index of ["boots", "later"]) await ok(put(follower, 0, upload, index));
    expect((await addedTo(0, "boots")).state).toBe("ready");
    expect(await addedTo(0, "later")).toBeUndefined();
    expect((await follower.call("GET", upload)).bytes).toEqual(images.drawings[2]);

    await restored.stop();
    await primary.start();
    expect(await health(primary)).toBe(503);
  });
});
