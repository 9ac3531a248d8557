import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pino } from "pino";
import { afterAll, beforeAll, inject, vi } from "vitest";
import { drawGarment, garments } from "../../../sidecar/demo/garments.ts";
import { readSettings } from "../../../sidecar/settings.ts";
import { startSidecar } from "../../../sidecar/sidecar.ts";
import { clientFor, ok } from "./http.ts";

/** Garments of different shapes, so that no two are easily confused. */
export const wardrobe = garments().filter((_, at) => at % 31 === 0);

/** Serves garment `n` at /n.jpg, whatever the query, and a few things that are not images. */
async function startImageHost() {
  const fetched = [];
  const gates = new Map();
  const server = createServer(async (request, response) => {
    fetched.push(request.url);
    await gates.get(request.url);
    const name = request.url.split("?")[0].split("/").at(-1);
    const garment = wardrobe[Number.parseInt(name, 10)];
    if (garment) response.end(await drawGarment(garment));
    else if (name === "half.jpg") response.end((await drawGarment(wardrobe[0])).subarray(0, 2000));
    else if (name === "page.jpg") response.end("<!doctype html><title>Sign in</title>");
    else response.writeHead(404).end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const host = `127.0.0.1:${server.address().port}`;
  return {
    host,
    server,
    fetched,
    url: (name, query = "") => `http://${host}/${name}.jpg${query && `?${query}`}`,
    /** Keeps an image from being served until the returned function is called. */
    hold(url) {
      let release;
      const gate = new Promise((resolve) => {
        release = resolve;
      });
      gates.set(url.slice(`http://${host}`.length), gate);
      return release;
    },
  };
}

/** A sidecar with the real model in front of a real engine, and an image host, for one suite. */
export function useShop(engine, env = {}) {
  const shop = {};
  beforeAll(async () => {
    shop.upstream = typeof engine === "function" ? await engine() : inject("engines")[engine];
    shop.images = await startImageHost();
    shop.dataDir = mkdtempSync(join(tmpdir(), "lookalike-test-"));
    shop.direct = clientFor(shop.upstream);
    await shop.start();
  });
  afterAll(async () => {
    await shop.sidecar.close();
    shop.images.server.close().closeAllConnections();
    rmSync(shop.dataDir, { recursive: true });
  });

  shop.start = async (overrides = {}) => {
    await shop.sidecar?.close();
    const settings = readSettings({
      LOOKALIKE_CACHE_DIR: process.env.LOOKALIKE_CACHE_DIR,
      LOOKALIKE_MODEL_DIR: process.env.LOOKALIKE_MODEL_DIR,
      LOOKALIKE_UPSTREAM: shop.upstream,
      LOOKALIKE_PORT: "0",
      LOOKALIKE_DEVICE: "cpu",
      LOOKALIKE_DATA_DIR: shop.dataDir,
      LOOKALIKE_PRIVATE_IMAGE_HOSTS: shop.images.host,
      ...env,
      ...overrides,
    });
    shop.sidecar = await startSidecar(
      settings,
      pino({ level: process.env.LOOKALIKE_LOG_LEVEL ?? "silent" }),
    );
    shop.call = clientFor(shop.sidecar.url);
    shop.admin = clientFor(shop.sidecar.url, {
      authorization: `Bearer ${shop.sidecar.adminToken}`,
    });
  };
  shop.profile = (name, definition) =>
    ok(shop.admin("PUT", `/_lookalike/profiles/${name}`, { indices: [name], ...definition }));
  shop.runJob = async (job) => {
    const { id } = (await ok(shop.admin("POST", "/_lookalike/jobs", job))).body;
    const finished = async () => {
      const { body } = await shop.admin("GET", `/_lookalike/jobs/${id}`);
      return body.finished_at && body;
    };
    return vi.waitUntil(finished, { timeout: 200_000, interval: 100 });
  };
  return shop;
}
