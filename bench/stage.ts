import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { execa } from "execa";
import getPort from "get-port";
import pRetry from "p-retry";
import { Pool } from "undici";
import { createSidecarClient, type SidecarClient } from "../sidecar/cli/sidecar-client.ts";
import { startEngine } from "../sidecar/engine/launcher.ts";
import { readSettings } from "../sidecar/settings.ts";

export const INDEX = "bench";
const MAIN = fileURLToPath(new URL("../dist/cli/main.js", import.meta.url));
const ADMIN_TOKEN = "bench";

export interface Answer {
  text: string;
  plan?: string;
}

/** Sends text and returns text, so that a timing holds no JSON work of the client's. */
export type Send = (method: "GET" | "PUT" | "POST", path: string, body?: string) => Promise<Answer>;

export interface Stage {
  direct: Send;
  through: Send;
  client: SidecarClient;
  /** The one private port that the sidecar may fetch images from. */
  imagePort: number;
  stop(): Promise<void>;
}

function sender(pool: Pool): Send {
  return async (method, path, body) => {
    const headers = { "content-type": "application/json" };
    const reply = await pool.request({ method, path, body, headers });
    const text = await reply.body.text();
    if (reply.statusCode >= 300 || text.startsWith('{"errors":true'))
      throw new Error(text.slice(0, 999));
    return { text, plan: reply.headers["lookalike-plan"] as string | undefined };
  };
}

/** An engine, and the built sidecar in a process of its own, as a user runs it. */
export async function setStage(keptDataDir?: string): Promise<Stage> {
  const engine = await startEngine({ cacheDir: readSettings(process.env).cacheDir, heapMb: 2048 });
  const dataDir = keptDataDir ?? (await mkdtemp(join(tmpdir(), "lookalike-bench-")));
  const [port, imagePort] = [await getPort(), await getPort()];
  const env = {
    LOOKALIKE_UPSTREAM: engine.url,
    LOOKALIKE_PORT: `${port}`,
    LOOKALIKE_DATA_DIR: dataDir,
    LOOKALIKE_ADMIN_TOKEN: ADMIN_TOKEN,
    LOOKALIKE_PRIVATE_IMAGE_HOSTS: `127.0.0.1:${imagePort}`,
    LOOKALIKE_LOG_LEVEL: "warn",
  };
  const sidecar = execa("node", [MAIN, "serve"], { env, stdio: "inherit", reject: false });
  const url = `http://127.0.0.1:${port}`;
  const [enginePool, sidecarPool] = [new Pool(engine.url), new Pool(url)];
  const through = sender(sidecarPool);
  const requireModel = async (): Promise<void> => {
    const { model } = JSON.parse((await through("GET", "/_lookalike/health")).text);
    if (model.state !== "ready") throw new Error(`the model is ${model.state}`);
    console.log(`Elasticsearch ${engine.version}; ${model.name} on ${model.device}`);
  };
  await pRetry(requireModel, { retries: 600, factor: 1, minTimeout: 500 });

  async function stop(): Promise<void> {
    await Promise.all([enginePool.close(), sidecarPool.close()]);
    sidecar.kill();
    await Promise.all([sidecar, engine.stop()]);
    if (!keptDataDir) await rm(dataDir, { recursive: true });
  }

  const client = createSidecarClient({ url, adminToken: ADMIN_TOKEN });
  return { direct: sender(enginePool), through, client, imagePort, stop };
}
