/**
 * What one large bulk costs the sidecar: its peak memory over idle, and the longest wait of another
 * request meanwhile. Linux only.
 *
 *   tsx bench/bulk-memory.ts [--mb 100] [--only PATTERN]
 */
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer, request, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { setTimeout } from "node:timers/promises";
import { parseArgs } from "node:util";
import { gzipSync } from "node:zlib";
import { drawGarment, garments } from "../sidecar/demo/garments.ts";
import { DIMS, filled, type Shape, shapesOf } from "./bulk-shapes.ts";
import { setStage } from "./stage.ts";

const MB = 1e6;
const TARGET_TIMES = 4;
const { values: flags } = parseArgs({
  options: { mb: { type: "string", default: "100" }, only: { type: "string", default: "" } },
});

const listening = async (server: Server, port = 0): Promise<string> => {
  await once(server.listen(port, "127.0.0.1"), "listening");
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
};

const statusOf = (pid: number, key: string): number =>
  1024 *
  Number(new RegExp(`${key}:\\s*(\\d+)`).exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1]);

const stage = await setStage();
const nodes = await stage.direct("GET", "/_nodes/http?filter_path=**.publish_address");
const engine = `http://${/"publish_address":"([^"]+)/.exec(nodes.text)?.[1]}`;
let forwardedBytes = 0;
// Passes on all but the large bulk, whose million items would exhaust a small engine's heap.
const relay = createServer((incoming, response) => {
  const { url, method, headers } = incoming;
  if (url?.endsWith("?measured")) {
    forwardedBytes = Number(headers["content-length"]);
    return void incoming.resume().on("end", () => response.end());
  }
  const passed = request(engine + url, { method, headers }, (reply) =>
    reply.pipe(response.writeHead(reply.statusCode ?? 502, reply.headers)),
  );
  incoming.pipe(passed.on("error", () => response.destroy()));
});
const photo = await drawGarment(garments()[0] as Parameters<typeof drawGarment>[0]);
const host = createServer((_, response) => response.end(photo));
const [upstream, images] = [await listening(relay), await listening(host, stage.imagePort)];

async function measure(shape: Shape, gzip: boolean): Promise<object> {
  const { body, items } = filled(shape, Number(flags.mb) * MB);
  const sent = gzip ? gzipSync(body, { level: 1 }) : body;
  const port = new URL(stage.client.url).port;
  const pid = await stage.restart({ LOOKALIKE_UPSTREAM: upstream });
  await stage.through("POST", `/${shape.index}/_bulk?filter_path=took`, shape.item(0));
  await setTimeout(1000);
  const idle = statusOf(pid, "VmRSS");
  // Resets the peak.
  writeFileSync(`/proc/${pid}/clear_refs`, "5");

  const headers = {
    "content-type": "application/json",
    ...(gzip && { "content-encoding": "gzip" }),
  };
  let status: number | undefined;
  request(
    { host: "127.0.0.1", port, method: "POST", path: `/${shape.index}/_bulk?measured`, headers },
    (reply) => {
      status = reply.resume().statusCode;
    },
  ).end(sent);
  let longestMs = 0;
  while (!status) {
    const asked = performance.now();
    await stage.through("GET", "/_lookalike/health");
    longestMs = Math.max(longestMs, performance.now() - asked);
    await setTimeout(5);
  }
  const times = (statusOf(pid, "VmHWM") - idle) / body.length;
  if (status !== 200 || times >= TARGET_TIMES) process.exitCode = 1;
  return {
    items,
    status,
    "MB forwarded": Math.round(forwardedBytes / MB),
    "times its size": Number(times.toFixed(2)),
    "longest wait, ms": Math.round(longestMs),
  };
}

try {
  const profiles = {
    "bulk-images": { images: ["image"] },
    "bulk-vectors": { vector: { field: "embedding", dims: DIMS } },
  };
  for (const [name, profile] of Object.entries(profiles))
    await stage.client.admin("PUT", `/_lookalike/profiles/${name}`, {
      indices: [name],
      ...profile,
    });
  const rows: Record<string, object> = {};
  for (const shape of shapesOf((at) => `${images}/${at}`, photo)) {
    for (const gzip of [false, true]) {
      const name = `${shape.name}, ${gzip ? "gzip" : "plain"}`;
      if (!new RegExp(flags.only).test(name)) continue;
      rows[name] = await measure(shape, gzip);
      console.log(name, JSON.stringify(rows[name]));
    }
  }
  console.table(rows);
} finally {
  await stage.stop();
  for (const server of [relay, host]) server.close().closeAllConnections();
}
