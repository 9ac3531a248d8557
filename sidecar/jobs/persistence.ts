import { setTimeout } from "node:timers/promises";
import { clusterError, isClientError } from "../cluster/client.ts";
import { isDiskFull } from "../disk.ts";
import { LookalikeError } from "../errors.ts";
import type { JobContext } from "./job-type.ts";

const GIVE_UP_AFTER_MS = 5 * 60_000;
const PAUSE_MS = 2_000;
const LONGEST_DISK_PAUSE_MS = 10 * 60_000;

/** Tries `store` until the disk has room for it. Gives up, unstored, when `signal` aborts. */
export async function onceStored(store: () => void, signal: AbortSignal): Promise<void> {
  while (!signal.aborted) {
    try {
      return store();
    } catch (error) {
      if (!isDiskFull(error)) throw error;
      await setTimeout(PAUSE_MS, undefined, { signal }).catch(() => {});
    }
  }
}

/**
 * Runs a job again from its checkpoint: while the cluster or the model is away, for a bounded time,
 * and after a full disk, on which not even its failure could be stored.
 */
export async function persistently(
  run: (context: JobContext) => Promise<unknown>,
  context: JobContext,
  onSetback: (reason: string) => void,
): Promise<unknown> {
  let { checkpoint } = context;
  let diskPauseMs = PAUSE_MS;
  let furthest = -1;
  let failingSince: number | undefined;
  let save = (): void => context.progress(0, 0, checkpoint);
  const progress: JobContext["progress"] = (done, total, reached) => {
    if (done > furthest) [furthest, failingSince] = [done, undefined];
    checkpoint = reached ?? checkpoint;
    save = () => context.progress(done, total, checkpoint);
    try {
      save();
    } catch (error) {
      // Work must not outrun its checkpoint, but a figure for the progress bar can be lost.
      if (reached !== undefined || !isDiskFull(error)) throw error;
    }
  };
  for (;;) {
    try {
      return await run({ ...context, checkpoint, progress });
    } catch (thrown) {
      context.signal.throwIfAborted();
      if (isDiskFull(thrown)) {
        onSetback("the disk of LOOKALIKE_DATA_DIR is full");
        await setTimeout(diskPauseMs, undefined, { signal: context.signal });
        // The disk may have room for a checkpoint, and still none for the job's result.
        diskPauseMs = Math.min(2 * diskPauseMs, LONGEST_DISK_PAUSE_MS);
        await onceStored(save, context.signal);
        context.signal.throwIfAborted();
        continue;
      }
      const error = isClientError(thrown) ? clusterError("use the cluster", thrown) : thrown;
      if (!(error instanceof LookalikeError && error.passing)) throw error;
      if (failingSince === undefined) onSetback(error.message);
      failingSince ??= Date.now();
      if (Date.now() - failingSince > GIVE_UP_AFTER_MS) throw error;
      await setTimeout(PAUSE_MS, undefined, { signal: context.signal });
    }
  }
}
