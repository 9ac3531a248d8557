import { subscribe, unsubscribe } from "node:diagnostics_channel";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pino } from "pino";
import { describe, expect, it, onTestFinished } from "vitest";
import { examineCluster } from "../../sidecar/cli/doctor/examine-cluster.ts";
import { Timer } from "../../sidecar/metrics/timer.ts";
import { createCaller } from "../../sidecar/proxy/caller.ts";
import { probe } from "../../sidecar/proxy/right-probes.ts";
import { createUpstream } from "../../sidecar/proxy/upstream.ts";
import { readSettings } from "../../sidecar/settings.ts";
import { startSidecar } from "../../sidecar/sidecar.ts";
import { loopbackServer } from "../images/loopback-server.ts";
import { ok } from "../integration/support/http.ts";
import { basic, LEAST, lacking, password } from "./support/accounts.ts";
import { makeAuthority } from "./support/certificates.ts";
import { cluster, like, TINY_MODEL, useSecuredShop } from "./support/shop.ts";

const { shop, as, sending } = useSecuredShop(TINY_MODEL);
const root = as("superuser");
const profile = { indices: ["goods-own"], images: ["image"] };
const putProfile = (definition = profile) =>
  shop.admin("PUT", "/_lookalike/profiles/own", definition);
const examine = (username, changes = {}) =>
  examineCluster(
    { nodes: [cluster.url], caFile: cluster.caFile, auth: { username, password }, ...changes },
    profile.indices,
  );

describe("the sidecar's own credentials", () => {
  it("satisfy the doctor, who names each privilege that is missing", async () => {
    await ok(putProfile());
    await ok(root("PUT", "/goods-own/_doc/1?refresh", { image: shop.images.url(0) }));
    expect(await examine("sidecar")).toMatchObject({
      missing: [{ privilege: "monitor" }],
      problems: [],
    });
    expect(await examine("superuser")).toMatchObject({ versions: [cluster.version], missing: [] });
    for (const privilege of LEAST) {
      expect((await examine(lacking(privilege))).problems).toEqual([
        expect.stringContaining(`lacks ${privilege} on goods-own`),
      ]);
    }
    expect((await examine("nobody")).problems).toEqual([expect.stringContaining("with 401")]);
  });

  it("leave alone an index that they cannot see", async () => {
    const write = await ok(
      as("stranger")("PUT", "/other-own/_doc/1", { image: shop.images.url(0) }),
    );
    expect(write.headers.warning).toBeUndefined();
    const refused = await putProfile({ ...profile, indices: ["other-own"] });
    expect(refused.body.error.reason).toMatch(/view_index_metadata/);
  });

  it("read and write no document for a caller", async () => {
    await shop.start({ LOOKALIKE_REPAIR_SECONDS: "0", LOOKALIKE_WATCH_SECONDS: "0" });
    const url = shop.images.url(1, "for-a-caller");
    // Only the sidecar's own client reaches the cluster through undici.
    const own = [];
    const note = ({ request: { origin, path, body } }) =>
      `${origin}`.startsWith(cluster.url) && own.push(`${path} ${body}`);
    subscribe("undici:request:create", note);
    onTestFinished(() => unsubscribe("undici:request:create", note));
    await ok(root("PUT", "/goods-own/_doc/2?refresh", { image: url }));
    await ok(root("POST", "/goods-own/_update/2?refresh", { doc: { image: `${url}2` } }));
    await ok(root("POST", "/goods-own/_search", like({ like: [{ id: "1" }, { url }] })));
    await ok(root("POST", "/goods-own/_lookalike/analyze", { url }));
    expect(own.some((request) => request.startsWith("/goods-own?"))).toBe(true);
    // The worker's look for pending products is no caller's request.
    const forDocuments = own.filter((request) =>
      /\/_(m?search|count|mget|bulk|doc|update)/.test(request),
    );
    expect(forDocuments.filter((request) => !/waiting|pending/.test(request))).toEqual([]);
  });

  it("cost no write when they are wrong", async () => {
    await shop.start({ LOOKALIKE_UPSTREAM_PASSWORD: "wrong-password" });
    const write = await ok(
      root("PUT", "/goods-own/_doc/unenriched", { image: shop.images.url(0) }),
    );
    expect(write.headers.warning).toMatch(/not enriched.*LOOKALIKE_UPSTREAM_API_KEY/);
    expect((await root("GET", "/goods-own/_doc/1")).text).not.toContain("private");
  });

  // The node of the tests cannot create API keys, so a recorder stands in for it.
  it("go as an API key on their own requests, and a caller's key on the caller's", async () => {
    const { url, seen } = await loopbackServer((_request, response) =>
      response.writeHead(401, { "content-type": "application/json" }).end("{}"),
    );
    const [ours, theirs] = [btoa("sidecar:secret"), `ApiKey ${btoa("caller:secret")}`];
    await shop.start({ LOOKALIKE_UPSTREAM: url, LOOKALIKE_UPSTREAM_API_KEY: ours });
    await sending({ authorization: theirs })("POST", "/goods-own/_search", like({ id: "1" }));
    await sending({})("GET", "/goods-own/_doc/anonymous");
    const keysOn = (path) =>
      new Set(
        seen.requests
          .filter((each) => each.url.startsWith(path))
          .map(({ headers }) => headers.authorization),
      );
    expect(keysOn("/_security/user/_has_privileges")).toEqual(new Set([theirs]));
    expect(keysOn("/goods-own/_doc/anonymous")).toEqual(new Set([undefined]));
    expect(keysOn("/_nodes")).toEqual(new Set([`ApiKey ${ours}`]));
  });
});

describe("the cluster's certificate", () => {
  it.each([
    ["no", () => ""],
    ["another", () => makeAuthority(shop.dataDir, "another").caFile],
  ])("is refused with %s authority, and each message names the setting", async (_which, make) => {
    const caFile = make();
    await shop.start({ LOOKALIKE_UPSTREAM_CA: caFile });
    const messages = [
      (await root("GET", "/goods-own/_doc/1")).text,
      (await putProfile()).text,
      ...(await examine("sidecar", { caFile })).problems,
    ];
    expect(messages).toEqual(
      Array(3).fill(expect.stringMatching(/certificate.*set LOOKALIKE_UPSTREAM_CA/)),
    );
  });

  it("is refused for a name that it does not hold", async () => {
    await shop.start({ LOOKALIKE_UPSTREAM: cluster.url.replace("127.0.0.1", "localhost") });
    expect((await root("GET", "/goods-own/_doc/1")).text).toMatch(/does not match certificate/);
  });

  it.each(["absent.pem", "admin-token"])(
    "%s in place of an authority stops the start",
    async (name) => {
      const settings = readSettings({
        LOOKALIKE_DATA_DIR: shop.dataDir,
        LOOKALIKE_UPSTREAM_CA: join(shop.dataDir, name),
      });
      await expect(startSidecar(settings, pino({ enabled: false }))).rejects.toThrow(
        /^LOOKALIKE_UPSTREAM_CA: cannot read a PEM certificate/,
      );
    },
  );
});

it("the probes that stand in for _has_privileges agree with a real cluster, and change nothing", async () => {
  const upstream = createUpstream([cluster.url], readFileSync(cluster.caFile));
  onTestFinished(() => upstream.close());
  const postAs = (user) => createCaller(upstream, ["Authorization", basic(user)], new Timer()).post;
  const post = postAs("superuser");
  await post("/goods-probed/_doc/-?refresh", '{"kept":true}');
  await post("/_aliases", '{"actions":[{"add":{"index":"goods-probed","alias":"goods-probe"}}]}');
  for (const name of ["goods-probed", "goods-probe", "goods-probe-absent"]) {
    const held = (user) =>
      Promise.all(["read", "create", "index"].map((each) => probe(postAs(user), name, each)));
    expect(await held("tenant"), name).toEqual([true, false, false]);
    expect(await held("writer"), name).toEqual([false, true, true]);
    expect(await held("stranger"), name).toEqual([false, false, false]);
  }
  await post("/goods-probe*/_refresh", "");
  const { _shards, hits } = await post("/goods-probe*/_search", '{"version":true}');
  expect([_shards.total, hits.hits]).toMatchObject([1, [{ _version: 1, _source: { kept: true } }]]);
});
