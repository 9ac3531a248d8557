/**
 * Formats that sharp's builds lack. Their decoder blocks for a second on a phone's photo and never
 * gives its memory back, so it runs in processes that end when they are idle.
 */

import pLimit from "p-limit";
import { Tinypool } from "tinypool";
import { entryBeside } from "../child-process.ts";
import { LookalikeError } from "../errors.ts";
import type { Conversion, Converted } from "./convert-main.ts";
import { TIMEOUT_SECONDS, tooSlowToDecode } from "./fitting.ts";
import type { Picture } from "./picture.ts";

const PROCESSES = 2;
const IDLE_MS = 30_000;

const { url, execArgv } = entryBeside(import.meta.url, "convert-main");
const pool = new Tinypool({
  filename: url.href,
  execArgv,
  runtime: "child_process",
  serialization: "advanced",
  minThreads: 0,
  maxThreads: PROCESSES,
  idleTimeout: IDLE_MS,
});
// A process ended while it was idle, or before it was ready for the image that is queued for it.
pool.on("error", () => pool.cancelPendingTasks());
// The wait for a process does not count against an image's time.
const turns = pLimit(PROCESSES);

/** Throws only what the image is not to blame for, so that it is tried again. */
async function inProcess(conversion: Conversion): Promise<Converted> {
  const signal = AbortSignal.timeout(TIMEOUT_SECONDS * 1000);
  try {
    return await pool.run(conversion, { signal });
  } catch (cause) {
    if (signal.aborted) throw tooSlowToDecode(conversion.coder);
    const reason = `The process that decodes ${conversion.coder} did not start or was killed, as when memory runs out`;
    throw new LookalikeError("internal", reason, { cause });
  }
}

export const convertPhoto = (conversion: Conversion): Promise<Picture> =>
  turns(async () => {
    const converted = await inProcess(conversion);
    if ("pixels" in converted) return converted;
    const { code, reason, trapped } = converted;
    // The decoder's memory cannot be trusted with the next photo.
    if (trapped) await pool.recycleWorkers();
    throw code ? new LookalikeError(code, reason) : new Error(reason);
  });
