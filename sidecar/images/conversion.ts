/**
 * Formats that sharp's builds lack. Their decoder blocks for a second on a phone's photo and never
 * gives its memory back, so it runs in processes that end when they are idle.
 */
import pLimit from "p-limit";
import { Tinypool } from "tinypool";
import { entryBeside } from "../child-process.ts";
import { LookalikeError } from "../errors.ts";
import type { Conversion, Converted } from "./convert-main.ts";
import { TIMEOUT_SECONDS } from "./fitting.ts";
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
// The wait for a process does not count against an image's time.
const turns = pLimit(PROCESSES);

export const convertPhoto = (conversion: Conversion): Promise<Picture> =>
  turns(async () => {
    const signal = AbortSignal.timeout(TIMEOUT_SECONDS * 1000);
    const converted: Converted = await pool.run(conversion, { signal }).catch((cause) => {
      throw signal.aborted ? new Error("timeout", { cause }) : cause;
    });
    if ("pixels" in converted) return converted;
    const { code, reason } = converted;
    throw code ? new LookalikeError(code, reason) : new Error(reason);
  });
