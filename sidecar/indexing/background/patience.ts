const CHECK_EVERY_MS = 250;

/**
 * Gives `work` a signal that aborts with `signal`, when `runsOut` says so, or when the work ends.
 * Unlike with `AbortSignal.any`, nothing is left hanging on a `signal` that lives for hours.
 */
export async function withPatience<T>(
  signal: AbortSignal,
  runsOut: (elapsedMs: number) => boolean,
  work: (patience: AbortSignal) => Promise<T>,
): Promise<T> {
  signal.throwIfAborted();
  const patience = new AbortController();
  const giveUp = (): void => patience.abort();
  const started = performance.now();
  const watch = setInterval(() => runsOut(performance.now() - started) && giveUp(), CHECK_EVERY_MS);
  signal.addEventListener("abort", giveUp);
  try {
    return await work(patience.signal);
  } finally {
    clearInterval(watch);
    signal.removeEventListener("abort", giveUp);
    giveUp();
  }
}
