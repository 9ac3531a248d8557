import { setTimeout } from "node:timers/promises";
import { beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { fixture } from "../embedding/support.ts";
import { boutiqueProfile, outfits, products } from "../integration/support/boutique.ts";
import { idsOf, ok } from "../integration/support/http.ts";
import { eventually } from "../integration/support/shop.ts";
import { load } from "../integration/support/vectors.ts";
import { reasonOf, useFleet } from "./support/fleet.ts";

const fleet = useFleet("changes");
const search = (member, index, lookalike) =>
  member.call("POST", `/${index}/_search`, { query: { lookalike }, size: 50 });
const privateOf = async (index, id) => (await fleet.stored(index, id))._source.lookalike.private_v1;
const [product] = products;

beforeAll(async () => {
  await fleet.start();
  await fleet.index("looks");
  await fleet.profile("looks", boutiqueProfile);
  await load(fleet.follower.call, "looks", products);
});

/** Holds a write between the follower and the cluster, after it has been enriched. */
async function straggler(path, document) {
  let release;
  fleet.link.meddle = ({ url }) => url === path && new Promise((resolve) => (release = resolve));
  const writing = ok(fleet.follower.call("PUT", path, document));
  await eventually(() => release);
  onTestFinished(() => release());
  return () => {
    release();
    return writing;
  };
}

describe("across sidecars", () => {
  it("a style bank is searched only once a follower's late write has it too", async () => {
    const land = await straggler("/looks/_doc/late", product);
    const job = await fleet.startJob({ type: "train_outfits", profile: "looks", outfits, seed: 1 });
    const trained = () => fleet.primary.admin("GET", "/_lookalike/profiles/looks/outfits/models");
    await eventually(async () => (await trained()).body.models.length > 0);
    await setTimeout(4_000);
    // Every other product could have been written by now.
    expect((await fleet.job(job)).state).toBe("running");
    expect((await privateOf("looks", product.id)).styles).toBeUndefined();
    await land();
    await fleet.done(job);

    await ok(fleet.follower.call("PUT", "/looks/_doc/after?refresh=true", product));
    const sameStyle = {
      id: product.id,
      mode: "same_style",
      filter: { ids: { values: ["late", "after"] } },
    };
    for (const member of [fleet.primary, fleet.follower])
      expect(idsOf(await ok(search(member, "looks", sameStyle))).sort()).toEqual(["after", "late"]);
  });

  it("a follower writes the tokens of a new codebook", async () => {
    await fleet.runJob({ type: "train_codebook", profile: "looks", m: 2, k: 4, activate: true });
    await ok(fleet.follower.call("PUT", "/looks/_doc/coded", product));
    const space = `own_${boutiqueProfile.vector.dims}`;
    const tokensOf = async (id) => (await privateOf("looks", id))[space].embedding_0.tokens;
    expect(await tokensOf("coded")).toHaveLength(2);
    expect(await tokensOf("coded")).toEqual(await tokensOf("late"));
  });

  it("a follower that is cut off causes no missed document when the model changes", async () => {
    const { follower, primary, images, link } = fleet;
    await fleet.profile("photos");
    const put = (id) =>
      follower.call("PUT", `/photos/_doc/${id}?refresh=true`, { image: images.url(id) });
    await ok(put(0));
    link.meddle = ({ url }) => url.includes(fleet.state) && "refuse";
    const job = await fleet.startJob({
      type: "change_model",
      profile: "photos",
      model: fixture("vit"),
      activate: true,
    });
    const result = await fleet.done(job);
    expect(result).toMatchObject({ active: true, lacking: 0 });

    expect(reasonOf(await put(1))).toMatch(/^503 .*cannot tell whether its snapshot is current/);
    expect((await search(follower, "photos", { id: "0" })).status).toBe(503);
    await ok(follower.call("GET", "/_lookalike/ready"));
    await ok(follower.call("GET", "/photos/_search"));
    await ok(follower.call("PUT", "/uncovered/_doc/1", {}));

    // It leaves the load balancer for faults of its own: no node in reach, or another release.
    const isReady = async () => (await follower.call("GET", "/_lookalike/ready")).status === 200;
    const withoutState = link.meddle;
    link.meddle = ({ socket }) => socket.destroy() && "refuse";
    await eventually(async () => !(await isReady()));
    link.meddle = withoutState;
    await eventually(isReady);
    const headPath = `/${fleet.state}/_doc/head`;
    const head = (await fleet.direct("GET", headPath)).body._source;
    await ok(fleet.direct("PUT", headPath, { ...head, version: 2 }));
    link.meddle = undefined;
    await eventually(async () => !(await isReady()));
    await ok(fleet.direct("PUT", headPath, head));

    await eventually(async () => (await put(1)).status === 201);
    expect(Object.keys(await privateOf("photos", 1))).toContain(result.model);
    for (const member of [primary, follower])
      expect(idsOf(await search(member, "photos", { url: images.url(1) }))).toEqual(["1", "0"]);
  });
});
