import { setTimeout } from "node:timers/promises";
import { clusterError, isClientError } from "../cluster/client.ts";
import { LookalikeError } from "../errors.ts";
import type { JobContext } from "./job-type.ts";

const GIVE_UP_AFTER_MS = 5 * 60_000;
const PAUSE_MS = 2_000;

/** Runs a job again from its checkpoint while the cluster or the model is away, for a bounded time. */
export async function persistently(
  run: (context: JobContext) => Promise<unknown>,
  context: JobContext,
  onSetback: (reason: string) => void,
): Promise<unknown> {
  let { checkpoint } = context;
  let furthest = -1;
  let failingSince: number | undefined;
  const progress: JobContext["progress"] = (done, total, reached = checkpoint) => {
    if (done > furthest) [furthest, failingSince] = [done, undefined];
    checkpoint = reached;
    context.progress(done, total, checkpoint);
  };
  for (;;) {
    try {
      return await run({ ...context, checkpoint, progress });
    } catch (thrown) {
      context.signal.throwIfAborted();
      const error = isClientError(thrown) ? clusterError("use the cluster", thrown) : thrown;
      if (!(error instanceof LookalikeError && error.passing)) throw error;
      if (failingSince === undefined) onSetback(error.message);
      failingSince ??= Date.now();
      if (Date.now() - failingSince > GIVE_UP_AFTER_MS) throw error;
      await setTimeout(PAUSE_MS, undefined, { signal: context.signal });
    }
  }
}
