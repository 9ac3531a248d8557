import { expect, it, onTestFinished } from "vitest";
import { createClusterClient } from "../../sidecar/cluster/client.ts";
import {
  dialectFor,
  readEngine,
  refuseOldEngine,
  whyTooOld,
} from "../../sidecar/cluster/engine.ts";
import { describeIndices } from "../../sidecar/cluster/indices.ts";
import { createLogger } from "../../sidecar/log.ts";
import { readSettings } from "../../sidecar/settings.ts";
import { startSidecar } from "../../sidecar/sidecar.ts";
import { temporaryFolder } from "../embedding/support.ts";
import { loopbackServer } from "../images/loopback-server.ts";

const ELASTIC = { "x-elastic-product": "Elasticsearch" };
const elasticsearch = (version) => ({ version, build_type: "tar", build_flavor: "default" });
const opensearch = (version) => ({ version, build_type: "tar" });

/** Answers every request as `cluster` says at the time. */
async function standIn(cluster) {
  const { url } = await loopbackServer((request, response) => {
    if (cluster.down) return request.socket.destroy();
    const { status = 200, headers, nodes = [] } = cluster;
    // Elasticsearch names itself only in a reply that is no refusal.
    const granted = headers && request.url.startsWith("/_security");
    const failed = request.url.startsWith("/_security") ? cluster.gateway : undefined;
    response.writeHead(granted ? 200 : (failed ?? status), {
      "content-type": "application/json",
      ...(granted && headers),
    });
    response.end(JSON.stringify({ nodes: { ...nodes } }));
  });
  const client = createClusterClient({ nodes: [url] });
  onTestFinished(() => client.close());
  return { url, client };
}

it.each([
  [[elasticsearch("10.1.0")], "knn"],
  [[elasticsearch("8.18.0")], "knn"],
  [[elasticsearch("8.18.0"), elasticsearch("8.9.2")], "script"],
  [[elasticsearch("8.0.0")], "script"],
  [[elasticsearch("8.19.4"), elasticsearch("7.17.28")], /Elasticsearch 7\.17\.28.* needs 8\.0/],
  [[{ version: "2.4.6" }], /Elasticsearch 2\.4\.6.* needs 8\.0/],
  [[opensearch("2.19.1")], "script"],
  [[opensearch("2.3.0")], /OpenSearch 2\.3\.0.* needs 2\.4 or later, for point-in-time/],
])("judges %j by its oldest node", async (nodes, verdict) => {
  const engine = await readEngine((await standIn({ nodes })).client);
  expect(whyTooOld(engine) ?? dialectFor(engine)).toMatch(verdict);
});

it("goes by the product header and the index's own version without the monitor privilege", async () => {
  const elastic = await readEngine((await standIn({ status: 403, headers: ELASTIC })).client);
  expect([8_521_000, 8_525_000].map((id) => dialectFor(elastic, id))).toEqual(["script", "knn"]);
  const other = await readEngine((await standIn({ status: 403 })).client);
  expect([other.name, dialectFor(other, 137_267_827)]).toEqual(["OpenSearch", "script"]);
});

it.each([429, 502, 503])("does not take a gateway's %i for OpenSearch", async (gateway) => {
  const { client } = await standIn({ status: 403, gateway });
  await expect(readEngine(client)).rejects.toMatchObject({ passing: true });
});

it("refuses to start in front of an engine that is too old", async () => {
  const { url } = await standIn({ nodes: [elasticsearch("7.17.28")] });
  const settings = readSettings({ LOOKALIKE_UPSTREAM: url, LOOKALIKE_DATA_DIR: temporaryFolder() });
  await expect(startSidecar(settings, createLogger(settings))).rejects.toThrow(
    /needs 8\.0 or later/,
  );
});

it("lets a cluster that is down pass, and judges it when it answers", async () => {
  const cluster = { down: true, nodes: [opensearch("1.3.20")] };
  const { client } = await standIn(cluster);
  const warnings = [];
  await refuseOldEngine(client, { warn: (line) => warnings.push(line) });
  expect(warnings).toHaveLength(1);
  cluster.down = false;
  await expect(describeIndices(client, "products", [])).rejects.toThrow(/OpenSearch 1\.3\.20/);
});
