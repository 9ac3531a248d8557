import { mkdtemp, rm } from "node:fs/promises";
import { cpus, tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { execa, type ResultPromise } from "execa";
import getPort from "get-port";
import { Pool } from "undici";
import type { JobView } from "../sidecar/api/jobs.ts";
import { createSidecarClient, type SidecarClient } from "../sidecar/cli/sidecar-client.ts";
import { startEngine } from "../sidecar/engine/launcher.ts";
import { readSettings } from "../sidecar/settings.ts";

export const INDEX = "bench";
export const MAIN = fileURLToPath(new URL("../dist/cli/main.js", import.meta.url));
const PATIENT = { headersTimeout: 0 };
export const ADMIN_TOKEN = "bench";

export interface Answer {
  text: string;
  plan?: string;
}

/** Sends text and returns text, so that a timing holds no JSON work of the client's. */
export type Send = (
  method: "GET" | "PUT" | "POST" | "DELETE",
  path: string,
  body?: string | Buffer,
) => Promise<Answer>;

export interface Stage {
  direct: Send;
  through: Send;
  client: SidecarClient;
  /** The one private port that the sidecar may fetch images from. */
  imagePort: number;
  runJob<Result = Record<string, number>>(job: object): Promise<Result>;
  /** Returns the new process's id. */
  restart(settings?: Record<string, string>): Promise<number>;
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
export async function setStage(
  options: { dataDir?: string; version?: string } = {},
): Promise<Stage> {
  console.log(`${cpus().length} cores of ${cpus()[0]?.model}, Node ${process.version}`);
  const { cacheDir } = readSettings(process.env);
  const engine = await startEngine({ cacheDir, version: options.version, heapMb: 2048 });
  const dataDir = options.dataDir ?? (await mkdtemp(join(tmpdir(), "lookalike-bench-")));
  const [port, imagePort] = [await getPort(), await getPort()];
  const url = `http://127.0.0.1:${port}`;
  const [enginePool, sidecarPool] = [new Pool(engine.url, PATIENT), new Pool(url, PATIENT)];
  const through = sender(sidecarPool);
  let sidecar: ResultPromise | undefined;

  async function restart(settings: Record<string, string> = {}): Promise<number> {
    sidecar?.kill();
    await sidecar;
    const env = {
      LOOKALIKE_UPSTREAM: engine.url,
      LOOKALIKE_PORT: `${port}`,
      LOOKALIKE_DATA_DIR: dataDir,
      LOOKALIKE_ADMIN_TOKEN: ADMIN_TOKEN,
      LOOKALIKE_PRIVATE_IMAGE_HOSTS: `127.0.0.1:${imagePort}`,
      LOOKALIKE_LOG_LEVEL: "warn",
      ...settings,
    };
    sidecar = execa("node", [MAIN, "serve"], { env, stdio: "inherit", reject: false });
    const model = await until(async () => {
      const health = await through("GET", "/_lookalike/health").catch(() => undefined);
      const { model } = JSON.parse(health?.text ?? "{}");
      if (model?.error) throw new Error(model.error);
      return model?.state === "ready" && model;
    });
    console.log(`Elasticsearch ${engine.version}; ${model.name} on ${model.device}`);
    return sidecar.pid as number;
  }

  async function stop(): Promise<void> {
    await Promise.all([enginePool.close(), sidecarPool.close()]);
    sidecar?.kill();
    await Promise.all([sidecar, engine.stop()]);
    if (!options.dataDir) await rm(dataDir, { recursive: true });
  }

  const client = createSidecarClient({ url, adminToken: ADMIN_TOKEN });
  async function runJob<Result>(job: object): Promise<Result> {
    const { id } = await client.admin<{ id: string }>("POST", "/_lookalike/jobs", job);
    const { result, error } = await until(async () => {
      const view = await client.admin<JobView>("GET", `/_lookalike/jobs/${id}`);
      return view.finished_at !== null && view;
    });
    if (error) throw new Error(error);
    return result;
  }

  await restart();
  return { direct: sender(enginePool), through, client, imagePort, runJob, restart, stop };
}

/** Asks twice a second, for up to two hours. */
export async function until<T>(ask: () => Promise<T | false>): Promise<T> {
  for (let asked = 0; asked < 14_400; asked++) {
    const answer = await ask();
    if (answer) return answer;
    await setTimeout(500);
  }
  throw new Error("gave up waiting");
}

export async function count({ direct }: Stage, index: string, query: string): Promise<number> {
  return JSON.parse((await direct("GET", `/${index}/_count?q=${query}`)).text).count;
}

export async function secondsFor(work: () => Promise<unknown>): Promise<number> {
  const started = performance.now();
  await work();
  return Number(((performance.now() - started) / 1000).toFixed(2));
}
