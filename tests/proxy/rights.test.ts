import { describe, expect, onTestFinished, test } from "vitest";
import { Timer } from "../../sidecar/metrics/timer.ts";
import { createCaller } from "../../sidecar/proxy/caller.ts";
import { createRights } from "../../sidecar/proxy/rights.ts";
import { createUpstream } from "../../sidecar/proxy/upstream.ts";
import { loopbackServer } from "../images/loopback-server.ts";

const PRIVILEGES = ["read", "create_doc", "create", "index", "delete"];
const NO_HANDLER = [400, { error: "no handler found for uri [/…] and method [POST]" }];
const failure = (status, type) => [status, { error: { type }, status }];

async function clusterThat(answer, guarded = false) {
  const { url, seen } = await loopbackServer((request, response) => {
    const [status, body] = answer(request.url);
    response.writeHead(status).end(typeof body === "string" ? body : JSON.stringify(body));
  });
  const upstream = createUpstream([url]);
  onTestFinished(() => upstream.close());
  const rights = createRights({ guarded });
  const may = (privilege, headers = []) =>
    rights(createCaller(upstream, headers, new Timer()), ["goods"], privilege).catch(
      (error) => error.code ?? error.status,
    );
  return { may, requests: seen.requests };
}

describe("with OpenSearch's security plugin", () => {
  const plugin = (reply, authinfo = [200, { user_name: "someone" }]) =>
    clusterThat((path) => {
      if (path.startsWith("/_security/")) return NO_HANDLER;
      return path.startsWith("/_plugins/") ? authinfo : reply;
    });

  test.each([
    ["a refusal", failure(403, "security_exception"), false],
    ["an answer from no shard", [200, { _shards: { total: 0, successful: 0 } }], false],
    ["bad credentials", [401, "Unauthorized"], 401],
    ["an overloaded cluster", failure(429, "es_rejected_execution_exception"), 429],
    ["a plugin that has not started", [503, "Security not initialized"], "cluster_unavailable"],
    ["a fault in the plugin", failure(500, "security_exception"), "cluster_unavailable"],
    [
      "a request that it never judged",
      failure(400, "illegal_argument_exception"),
      "cluster_unavailable",
    ],
    ["a gateway's 404", [404, "<h1>Not Found</h1>"], "cluster_unavailable"],
  ])("%s grants nothing", async (_what, reply, outcome) => {
    const { may } = await plugin(reply);
    for (const privilege of PRIVILEGES) expect(await may(privilege)).toBe(outcome);
  });

  test.each([401, 403, 404, 500])(
    "a %i about the caller is not taken for no security",
    async (status) => {
      const { may } = await plugin(failure(404, "index_not_found_exception"), [status, "no"]);
      expect(await may("read")).toBe(status);
    },
  );
});

describe("with neither route", () => {
  const unknown = (reply, guarded) =>
    clusterThat((path) => (path.startsWith("/_") ? NO_HANDLER : reply), guarded);

  test.each([
    ["a refusal", failure(403, "security_exception"), false],
    ["no credentials", [401, "Unauthorized"], 401],
    ["a search of a shard", [200, { _shards: { successful: 1 } }], true],
  ])("a cluster that wants credentials of the sidecar is probed: %s", async (_, reply, outcome) => {
    const { may } = await unknown(reply, true);
    for (const privilege of PRIVILEGES) expect(await may(privilege)).toBe(outcome);
  });

  test("a cluster that wants none is not", async () => {
    const { may } = await unknown(failure(500, "unasked"), false);
    expect(await may("read")).toBe(true);
  });
});

describe("a grant", () => {
  const granting = () => clusterThat(() => [200, { index: { goods: { read: true } } }]);
  const key = ["Authorization", "ApiKey aWQ6c2VjcmV0"];

  test("is remembered across traces, and for its privilege alone", async () => {
    const { may, requests } = await granting();
    for (const trace of ["1", "2"])
      expect(await may("read", [...key, "X-Opaque-Id", trace])).toBe(true);
    expect(requests.map(({ headers }) => headers.authorization)).toEqual([key[1]]);
    expect(await may("index", key)).toBe(false);
  });

  test.each([
    ...["Authorization", "es-security-runas-user", "es-secondary-authorization", "Cookie"],
    ...["ES-Client-Authentication", "opendistro_security_impersonate_as", "X-Proxy-User"],
  ])("is not shared with a caller who adds %s", async (name) => {
    const { may, requests } = await granting();
    await may("read", key);
    await may("read", [...key, name, "another"]);
    expect(requests).toHaveLength(2);
    expect(requests[1].rawHeaders).toEqual(expect.arrayContaining([...key, name, "another"]));
  });
});
