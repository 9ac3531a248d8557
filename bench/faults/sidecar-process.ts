import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, openSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { freePort } from "../../sidecar/engine/cluster.ts";
import type { Degraded } from "../../sidecar/health.ts";
import { type Call, callerOf, waitFor } from "./http.ts";

const MAIN = fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url));
const TOKEN = "harness-token";
export const ADMIN = { authorization: `Bearer ${TOKEN}` };

export interface HealthView {
  model?: { state: string };
  degraded?: Degraded[];
}

export interface SidecarProcess {
  url: string;
  call: Call;
  admin: Call;
  health(): Promise<HealthView>;
  /** Resolves once the model has loaded or failed. */
  start(env?: Record<string, string>): Promise<void>;
  /** Resolves with the exit code. */
  stop(signal: NodeJS.Signals): Promise<number | null>;
  /** Undefined from `stop` until the next one listens. One that crashes keeps it. */
  servingPid(): number | undefined;
  /** Exits that nobody asked for. */
  crashes(): number;
  logTail(): string;
}

/** The built sidecar as a user runs it, with its log in a file on the data folder's disk. */
export async function createSidecarProcess(
  dataDir: string,
  settings: Record<string, string>,
): Promise<SidecarProcess> {
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const call = callerOf(url);
  const logFile = join(dataDir, "log");
  const logTail = (): string => readFileSync(logFile, "utf8").slice(-4_000);
  const health = async () => (await call<HealthView>("GET", "/_lookalike/health")).body;
  let running: { child: ChildProcess; exit: Promise<unknown[]> } | undefined;
  let servingPid: number | undefined;
  let crashes = 0;

  async function start(extra: Record<string, string> = {}): Promise<void> {
    const own = { LOOKALIKE_PORT: `${port}`, LOOKALIKE_DATA_DIR: dataDir };
    const env = { ...process.env, ...own, LOOKALIKE_ADMIN_TOKEN: TOKEN, ...settings, ...extra };
    const log = openSync(logFile, "a");
    const child = spawn(process.execPath, [MAIN, "serve"], {
      env,
      cwd: dataDir,
      stdio: ["ignore", log, log],
    });
    closeSync(log);
    running = { child, exit: once(child, "exit") };
    child.once("exit", () => void (child.killed || crashes++));
    await waitFor("the sidecar", async () => {
      if ((child.exitCode ?? child.signalCode) !== null)
        throw new Error(`the sidecar did not start:\n${logTail()}`);
      const { model } = await health();
      if (model) servingPid = child.pid;
      return model && model.state !== "loading";
    });
  }

  async function stop(signal: NodeJS.Signals): Promise<number | null> {
    servingPid = undefined;
    running?.child.kill(signal);
    return ((await running?.exit)?.[0] ?? null) as number | null;
  }

  return {
    url,
    call,
    admin: callerOf(url, ADMIN),
    health,
    start,
    stop,
    servingPid: () => servingPid,
    crashes: () => crashes,
    logTail,
  };
}
