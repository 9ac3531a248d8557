import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer, request } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import getPort from "get-port";
import { afterAll, beforeAll, expect, inject } from "vitest";
import { createLogger } from "../../../sidecar/log.ts";
import { readSettings } from "../../../sidecar/settings.ts";
import { startSidecar } from "../../../sidecar/sidecar.ts";
import { fixture } from "../../embedding/support.ts";
import { clientFor, ok } from "../../integration/support/http.ts";
import { startImageHost } from "../../integration/support/image-host.ts";
import { eventually } from "../../integration/support/shop.ts";

export const TOKEN = "one-admin-token-for-every-sidecar";
export const KEY = "one-seal-key-for-every-sidecar-of-the-fleet";

/** Stands between one sidecar and a node, to see its requests, and to hold or refuse some. */
async function startLink(node) {
  const link = { seen: [], meddle: undefined };
  const server = createServer(async (incoming, outgoing) => {
    link.seen.push(`${incoming.method} ${incoming.url}`);
    if ((await link.meddle?.(incoming)) === "refuse") return outgoing.writeHead(503).end();
    const { method, headers } = incoming;
    const onward = request(node + incoming.url, { method, headers }, (reply) =>
      reply.pipe(outgoing.writeHead(reply.statusCode, reply.headers)),
    );
    incoming.pipe(onward.on("error", () => outgoing.destroy()));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${server.address().port}`;
  return Object.assign(link, { url, close: () => server.close().closeAllConnections() });
}

/**
 * A primary on all nodes and a follower on the last, with a state index of their own. The model is a
 * tiny one: these tests are about who does the work, and not about how good the vectors are.
 */
export function useFleet(name, findNodes = async () => inject("engines")["9.2.0"].split(",")) {
  const fleet = { state: `state-of-${name}` };
  const all = [];
  const folders = [];

  fleet.folder = () => folders[folders.push(mkdtempSync(join(tmpdir(), "lookalike-test-"))) - 1];
  fleet.member = (own) => {
    const member = { dataDir: fleet.folder(), logged: [] };
    member.stop = async () => {
      await member.sidecar?.close();
      member.sidecar = undefined;
    };
    member.start = async (overrides = {}) => {
      await member.stop();
      const given = {
        CACHE_DIR: process.env.LOOKALIKE_CACHE_DIR,
        UPSTREAM: fleet.nodes.join(),
        PORT: "0",
        DATA_DIR: member.dataDir,
        MODEL_DIR: fixture("dinov2"),
        RUNTIME: "onnx",
        DEVICE: "cpu",
        WRITE_WAIT_SECONDS: "50",
        // The repair would cover up what a follower gets wrong.
        REPAIR_SECONDS: "0",
        WATCH_SECONDS: "0",
        PRIVATE_IMAGE_HOSTS: fleet.images.host,
        STATE_INDEX: fleet.state,
        ADMIN_TOKEN: TOKEN,
        SEAL_KEY: KEY,
        ...own,
        ...overrides,
      };
      const settings = readSettings(
        Object.fromEntries(
          Object.entries(given).map(([key, value]) => [`LOOKALIKE_${key}`, value]),
        ),
      );
      const write = (line) =>
        process.env.LOOKALIKE_LOG_LEVEL ? console.log(own.NAME, line) : member.logged.push(line);
      member.sidecar = await startSidecar(settings, createLogger(settings, { write }));
      member.call = clientFor(member.sidecar.url);
      member.admin = clientFor(member.sidecar.url, { authorization: `Bearer ${TOKEN}` });
      return member;
    };
    all.push(member);
    return member;
  };

  beforeAll(async () => {
    fleet.nodes = await findNodes();
    fleet.direct = clientFor(fleet.nodes[0]);
    await fleet.direct("DELETE", `/${fleet.state}-v1`);
    fleet.images = await startImageHost();
    fleet.link = await startLink(fleet.nodes.at(-1));
    const port = await getPort();
    fleet.primary = fleet.member({ ROLE: "primary", NAME: "first", PORT: `${port}` });
    fleet.follower = fleet.member({
      ROLE: "follower",
      NAME: "second",
      PRIMARY_URL: `http://127.0.0.1:${port}`,
      UPSTREAM: fleet.link.url,
    });
  });
  afterAll(async () => {
    fleet.link.meddle = undefined;
    await Promise.all(all.map((member) => member.stop()));
    for (const each of [fleet.images, fleet.link]) each.close();
    for (const folder of folders) rmSync(folder, { recursive: true });
  });

  fleet.sidecars = async () => (await ok(fleet.primary.admin("GET", "/_lookalike/sidecars"))).body;
  fleet.bothReady = () =>
    eventually(async () => {
      const { sidecars } = await fleet.sidecars();
      const able = sidecars.filter((each) => each.alive && !each.problem && each.models.length > 0);
      return able.length === 2;
    });
  fleet.start = async () => {
    await fleet.primary.start();
    await fleet.follower.start();
    await fleet.bothReady();
  };
  /** Admin requests go by way of the follower, as they may behind a load balancer. */
  fleet.profile = (profile, definition = { images: ["image"] }) =>
    ok(
      fleet.follower.admin("PUT", `/_lookalike/profiles/${profile}`, {
        indices: [profile],
        ...definition,
      }),
    );
  fleet.index = (index) =>
    ok(fleet.direct("PUT", `/${index}`, { settings: { number_of_shards: 3 } }));
  fleet.startJob = async (job) =>
    (await ok(fleet.primary.admin("POST", "/_lookalike/jobs", job))).body.id;
  fleet.job = async (id) => (await fleet.primary.admin("GET", `/_lookalike/jobs/${id}`)).body;
  fleet.done = async (id) => {
    const job = await eventually(() => fleet.job(id).then((each) => each.finished_at && each));
    expect(job.error).toBeNull();
    return job.result;
  };
  fleet.runJob = async (job) => fleet.done(await fleet.startJob(job));
  fleet.count = async (index, query) => {
    await fleet.direct("POST", `/${index}/_refresh`);
    return (await fleet.direct("GET", `/${index}/_count?q=${encodeURIComponent(query)}`)).body
      .count;
  };
  fleet.stored = async (index, id) =>
    (await ok(fleet.direct("GET", `/${index}/_doc/${id}?_source_exclude_vectors=false`))).body;
  return fleet;
}

export const reasonOf = (reply) => `${reply.status} ${reply.body.error?.reason}`;

/** Of the images that a sidecar's background work has fetched. */
export async function backgroundImages({ admin }, sidecar) {
  const { body } = await ok(admin("GET", `/_lookalike/latency?range=15m&sidecar=${sidecar}`));
  return body.kinds.background_image;
}
