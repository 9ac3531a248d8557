import { once } from "node:events";

export interface Interruption {
  signal: AbortSignal;
  happened: Promise<unknown>;
}

/** Ctrl-C or SIGTERM. Repeats are ignored, because npm passes on what the terminal also sent. */
export function watchForInterruption(): Interruption {
  const controller = new AbortController();
  for (const name of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(name, () => controller.abort());
  return { signal: controller.signal, happened: once(controller.signal, "abort") };
}
