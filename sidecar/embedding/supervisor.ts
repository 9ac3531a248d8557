import type { Logger } from "pino";
import { LookalikeError, messageOf } from "../errors.ts";
import type { Worker } from "./worker.ts";

export type EmbedderStatus =
  { state: "loading" } | { state: "ready"; device: string } | { state: "failed"; error: string };

export interface Supervisor {
  status(): EmbedderStatus;
  /** Waits for a load that is under way, and tries a failed one again once the pause is over. */
  worker(): Promise<Worker>;
  close(): Promise<void>;
}

export const RETRY_PAUSE_MS = 10_000;

export function modelUnavailable(cause: unknown): LookalikeError {
  if (cause instanceof LookalikeError) return cause;
  const message = `The model is unavailable: ${messageOf(cause)}`;
  return new LookalikeError("model_unavailable", message, { cause });
}

/** Keeps one worker alive. Aborting the signal given to `start` must end that worker. */
export function superviseWorker(
  start: (signal: AbortSignal) => Promise<Worker>,
  log: Logger,
): Supervisor {
  const closing = new AbortController();
  let status: EmbedderStatus;
  let current: Promise<Worker>;
  let failedAt = Number.NEGATIVE_INFINITY;
  let crashedAt = Number.NEGATIVE_INFINITY;
  const isRecent = (time: number) => performance.now() - time < RETRY_PAUSE_MS;

  function follow(attempt: Promise<Worker>): void {
    status = { state: "loading" };
    current = attempt.then(onLoaded, onFailed);
    // The failure is logged, and there may be no caller to hand it to.
    current.catch(() => {});
  }

  function onLoaded(worker: Worker): Worker {
    status = { state: "ready", device: worker.device };
    log.info(
      { device: worker.device, workerPid: worker.pid },
      `The model runs on ${worker.device}`,
    );
    void worker.ended.then(onEnded);
    return worker;
  }

  function onFailed(cause: unknown): never {
    const error = modelUnavailable(closing.signal.aborted ? closing.signal.reason : cause);
    status = { state: "failed", error: error.message };
    failedAt = performance.now();
    if (!closing.signal.aborted) log.error(error.message);
    throw error;
  }

  function onEnded(reason: string): void {
    // A second crash in a row gets the pause, or a model that cannot stay up would spin.
    const restart = !closing.signal.aborted && !isRecent(crashedAt);
    crashedAt = performance.now();
    if (restart) log.warn(`Restarting the model: ${reason}`);
    follow(restart ? start(closing.signal) : Promise.reject(new Error(reason)));
  }

  follow(start(closing.signal));
  return {
    status: () => status,
    worker() {
      const retry = status.state === "failed" && !isRecent(failedAt) && !closing.signal.aborted;
      if (retry) follow(start(closing.signal));
      return current;
    },
    async close() {
      closing.abort(new Error("Lookalike is shutting down"));
      await current.then((worker) => worker.ended).catch(() => {});
    },
  };
}
