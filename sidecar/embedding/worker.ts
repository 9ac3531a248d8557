import { fork } from "node:child_process";
import type { Logger } from "pino";
import { entryBeside } from "../child-process.ts";
import type { LoadRequest } from "./devices.ts";
import type { Device, Embedding, Session } from "./runtime.ts";
import type { WorkerReply, WorkerRequest } from "./worker-main.ts";

/** A session in a child process. It takes one batch at a time. */
export interface Worker extends Session {
  device: Device;
  pid?: number;
  /** Resolves with the reason when the process has gone. */
  ended: Promise<string>;
}

const LOAD_TIMEOUT_MS = 300_000;
const BATCH_TIMEOUT_MS = 120_000;

/** A process of its own keeps a native crash, and the runtime's blocking calls, from the proxy. */
export async function startWorker(
  load: LoadRequest,
  options: { log: Logger; signal: AbortSignal },
): Promise<Worker> {
  const { log, signal } = options;
  signal.throwIfAborted();
  const { url, execArgv } = entryBeside(import.meta.url, "worker-main");
  const child = fork(url, {
    execArgv,
    serialization: "advanced",
    stdio: ["ignore", "ignore", "pipe", "ipc"],
    // Hides the Vulkan drivers that imitate a GPU on the CPU.
    env: { VK_LOADER_DRIVERS_DISABLE: "*lvp*,*swiftshader*", ...process.env },
  });
  child.stderr?.on("data", (text) => log.debug({ device: load.device }, String(text).trimEnd()));

  let endReason: string | undefined;
  let deliver: ((reply: WorkerReply) => void) | undefined;
  const kill = () => child.kill("SIGKILL");
  signal.addEventListener("abort", kill);
  child.on("message", (reply: WorkerReply) => deliver?.(reply));
  child.on("error", (error) => {
    endReason ??= `the model's process failed (${error.message})`;
    kill();
  });
  const ended = new Promise<string>((resolve) => {
    child.once("close", (code, killedBy) => {
      signal.removeEventListener("abort", kill);
      endReason ??= `the model's process ended (${killedBy ?? `exit code ${code}`})`;
      deliver?.({ error: endReason });
      resolve(endReason);
    });
  });

  async function ask(request: WorkerRequest, timeoutMs: number): Promise<Embedding[]> {
    if (endReason) throw new Error(endReason);
    const timer = setTimeout(() => {
      endReason = `the model gave no answer within ${timeoutMs / 1000} s`;
      kill();
    }, timeoutMs);
    const reply = await new Promise<WorkerReply>((resolve) => {
      deliver = resolve;
      child.send(request);
    }).finally(() => clearTimeout(timer));
    if ("error" in reply) throw new Error(reply.error.trim());
    // Arrays that arrive together are views of one buffer.
    return reply.embeddings.map((embedding) => ({
      ...embedding,
      vector: embedding.vector.slice(),
    }));
  }

  async function close(): Promise<void> {
    kill();
    await ended;
  }

  try {
    await ask({ load }, LOAD_TIMEOUT_MS);
  } catch (error) {
    await close();
    throw error;
  }
  const run = (images: Uint8Array[]) => ask({ images }, BATCH_TIMEOUT_MS);
  return { device: load.device, pid: child.pid, ended, run, close };
}
