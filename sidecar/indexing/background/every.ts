import { setTimeout } from "node:timers/promises";

/** Runs `step`, which must not reject, with a pause after each run, until `signal` aborts. */
export async function every(
  pauseMs: number,
  signal: AbortSignal,
  step: () => Promise<void>,
): Promise<void> {
  while (!signal.aborted) {
    await step();
    await setTimeout(pauseMs, undefined, { signal }).catch(() => {});
  }
}
