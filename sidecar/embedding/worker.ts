import { fork } from "node:child_process";
import type { Logger } from "pino";
import { entryBeside } from "../child-process.ts";
import { tensorFlowEnvironment } from "../learning/native/installation.ts";
import type { Candidate } from "./runtime.ts";
import type { Calls, WorkerReply } from "./worker-main.ts";

type Call = <Name extends keyof Calls>(
  name: Name,
  argument: Parameters<Calls[Name]>[0],
) => Promise<Awaited<ReturnType<Calls[Name]>>>;

/** A child process that takes one call at a time. */
export interface Worker {
  pid?: number;
  call: Call;
  /** Resolves with the reason when the process has gone, or is given up on. */
  ended: Promise<string>;
  hasEnded(): boolean;
  close(): Promise<void>;
}

export interface WorkerOptions {
  log: Logger;
  /** Ends the process. */
  signal: AbortSignal;
}

const LOAD_TIMEOUT_MS = 300_000;
const RUN_TIMEOUT_MS = 120_000;
const EXIT_TIMEOUT_MS = 10_000;

/** A process of its own keeps a native crash, and the runtime's blocking calls, from the proxy. */
export function startWorker(
  { runtime, device }: Candidate,
  { log, signal }: WorkerOptions,
): Worker {
  signal.throwIfAborted();
  const { url, execArgv } = entryBeside(import.meta.url, "worker-main");
  const child = fork(url, {
    execArgv,
    serialization: "advanced",
    stdio: ["ignore", "ignore", "pipe", "ipc"],
    env: {
      // Hides the Vulkan drivers that imitate a GPU on the CPU.
      VK_LOADER_DRIVERS_DISABLE: "*lvp*,*swiftshader*",
      ...process.env,
      ...(runtime === "tensorflow" && tensorFlowEnvironment(device)),
    },
  });
  child.stderr?.on("data", (text) => log.debug({ runtime, device }, String(text).trimEnd()));

  let endReason: string | undefined;
  let deliver: ((reply: WorkerReply) => void) | undefined;
  let end: (reason: string) => void;
  function kill(): void {
    child.kill("SIGKILL");
    // A process that is stuck inside a GPU's driver outlives even this signal.
    setTimeout(() => end("the model's process does not end"), EXIT_TIMEOUT_MS).unref();
  }
  signal.addEventListener("abort", kill);
  child.on("message", (reply: WorkerReply) => deliver?.(reply));
  child.on("error", (error) => {
    endReason ??= `the model's process failed (${error.message})`;
    kill();
  });
  const ended = new Promise<string>((resolve) => {
    end = (reason) => {
      signal.removeEventListener("abort", kill);
      endReason ??= reason;
      deliver?.({ error: endReason });
      resolve(endReason);
    };
  });
  child.once("close", (code, killedBy) =>
    end(`the model's process ended (${killedBy ?? `exit code ${code}`})`),
  );

  const call: Call = async (name, argument) => {
    if (endReason) throw new Error(endReason);
    const timeoutMs = name === "run" || name === "embedText" ? RUN_TIMEOUT_MS : LOAD_TIMEOUT_MS;
    const timer = setTimeout(() => {
      endReason = `the model gave no answer within ${timeoutMs / 1000} s`;
      kill();
    }, timeoutMs);
    const reply = await new Promise<WorkerReply>((resolve) => {
      deliver = resolve;
      child.send({ name, argument });
    }).finally(() => clearTimeout(timer));
    if ("error" in reply) throw new Error(reply.error.trim());
    return reply.result as never;
  };

  async function close(): Promise<void> {
    kill();
    await ended;
  }

  return { pid: child.pid, call, ended, hasEnded: () => endReason !== undefined, close };
}

/** Gives the worker back once it is prepared, and ends it if that fails. */
export async function prepared(
  worker: Worker,
  prepare: (worker: Worker) => Promise<unknown>,
): Promise<Worker> {
  try {
    await prepare(worker);
    return worker;
  } catch (error) {
    await worker.close();
    throw error;
  }
}
