/** Sends the proxy many large bodies at once, under the default limits, and prints its peak memory. */
import { once } from "node:events";
import { createServer, request } from "node:http";
import type { AddressInfo } from "node:net";
import { setTimeout } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import { pino } from "pino";
import { startProxy } from "../sidecar/proxy/server.ts";
import { createUpstream } from "../sidecar/proxy/upstream.ts";
import { readSettings } from "../sidecar/settings.ts";

const CLIENTS = 40;
const MB = 2 ** 20;
/** Long enough for every body to be in flight together. */
const CLUSTER_DELAY_MS = 5_000;

const block = Buffer.alloc(MB, " ");
const packed = gzipSync(block);
const floods = {
  "90 MB each": { piece: block, count: 90, encoding: "identity" },
  "inflating to 90 MB": { piece: packed, count: 90, encoding: "gzip" },
  "inflating to 10 GB": { piece: packed, count: 10_240, encoding: "gzip" },
};

const cluster = createServer((incoming, reply) =>
  incoming.resume().on("end", () => setTimeout(CLUSTER_DELAY_MS).then(() => reply.end())),
);
await once(cluster.listen(0, "127.0.0.1"), "listening");
const upstream = createUpstream([`http://127.0.0.1:${(cluster.address() as AddressInfo).port}`]);
const proxy = await startProxy({
  ...readSettings({ LOOKALIKE_PORT: "0" }),
  upstream,
  product: async () => {},
  intercept: (exchange) => exchange.jsonBody().then(() => exchange.forward()),
  onServed: () => {},
  log: pino({ level: "silent" }),
});

async function send({ piece, count, encoding }: (typeof floods)["90 MB each"]): Promise<number> {
  const headers = {
    "content-type": "application/json",
    "content-encoding": encoding,
    "content-length": piece.length * count,
  };
  const upload = request(`${proxy.url}/_bulk`, { method: "POST", headers });
  // The same bytes again and again, so that the clients take no memory themselves.
  for (let at = 0; at < count; at++) upload.write(piece);
  const [reply] = await once(upload.end(), "response");
  upload.on("error", () => {}).destroy();
  return reply.statusCode;
}

console.log(`idle: ${Math.round(process.memoryUsage.rss() / MB)} MB`);
for (const [name, flood] of Object.entries(floods)) {
  const statuses = await Promise.all(Array.from({ length: CLIENTS }, () => send(flood)));
  const tally = [...new Set(statuses)].map(
    (status) => `${statuses.filter((each) => each === status).length} x ${status}`,
  );
  const peak = Math.round(process.resourceUsage().maxRSS / 1024);
  console.log(`${CLIENTS} bodies ${name}: ${tally.join(", ")}; peak so far ${peak} MB`);
}
await proxy.close();
upstream.close();
cluster.close();
