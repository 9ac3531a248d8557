import { existsSync } from "node:fs";
import { mkdir, rename, rm } from "node:fs/promises";
import { dirname } from "node:path";
import pRetry from "p-retry";
import { lock } from "proper-lockfile";

const STALE_LOCK_MS = 30_000;
const FILL_TIMEOUT_MS = 60 * 60_000;

/** Works inside `scratch`, and returns the folder in there that is to be kept. */
type Fill = (scratch: string, signal: AbortSignal) => Promise<string>;

/**
 * Makes `folder` unless it exists. It appears whole or not at all, and of several processes that
 * want it, one does the work while the others wait.
 */
export async function fillOnce(folder: string, fill: Fill, cancel?: AbortSignal): Promise<void> {
  if (existsSync(folder)) return;
  const lockLost = new AbortController();
  const limits = [lockLost.signal, AbortSignal.timeout(FILL_TIMEOUT_MS)];
  const signal = AbortSignal.any(cancel ? [cancel, ...limits] : limits);

  await mkdir(dirname(folder), { recursive: true });
  const release = await pRetry(
    () =>
      lock(folder, {
        realpath: false,
        stale: STALE_LOCK_MS,
        onCompromised: (error) => lockLost.abort(error),
      }),
    {
      retries: Number.POSITIVE_INFINITY,
      factor: 1,
      minTimeout: 200,
      shouldRetry: ({ error }) => "code" in error && error.code === "ELOCKED",
      signal,
    },
  );
  const scratch = `${folder}.partial`;
  try {
    if (existsSync(folder)) return;
    // A process that was killed may have left its work here.
    await rm(scratch, { recursive: true, force: true });
    await mkdir(scratch);
    await rename(await fill(scratch, signal), folder);
  } finally {
    if (!lockLost.signal.aborted) {
      await rm(scratch, { recursive: true, force: true });
      await release();
    }
  }
}
