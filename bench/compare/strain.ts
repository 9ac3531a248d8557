/** The same searches, on a cluster that has other troubles. */
import { freemem } from "node:os";
import { setTimeout } from "node:timers/promises";
import type { Send } from "../stage.ts";
import { type Contender, type Sample, sample, type Timing, timingOf } from "./timing.ts";

export const UPDATES_A_SECOND = 200;
export const UPDATES_A_BULK = 20;
const BALLAST_BYTES = 32 * 2 ** 20;

/** Leaves out the first third, and does not run for longer however slow the searches are. */
async function searchFor(seconds: number, contender: Contender): Promise<Timing> {
  const samples: Sample[] = [];
  const started = performance.now();
  for (let at = 0, spent = 0; spent < 1; at++) {
    const one = await sample(contender, at);
    spent = (performance.now() - started) / 1000 / seconds;
    if (spent > 1 / 3) samples.push(one);
  }
  return timingOf(contender.name, samples);
}

/** The bulks write products again as they were, so the right answers stay the same. */
export async function underUpdates(
  contender: Contender,
  bulks: Buffer[],
  seconds: number,
): Promise<Timing> {
  const path = contender.path.replace("_search", "_bulk");
  let searching = true;
  async function update(send: Send): Promise<void> {
    for (let at = 0; searching; at++) {
      const pause = setTimeout((1000 * UPDATES_A_BULK) / UPDATES_A_SECOND);
      await Promise.all([send("POST", path, bulks[at % bulks.length]), pause]);
    }
  }
  const timing = searchFor(seconds, contender).finally(() => {
    searching = false;
  });
  return (await Promise.all([timing, update(contender.send)]))[0];
}

/** Takes the machine's memory until only `bytes` are left for the page cache. It needs Linux, with no swap. */
export async function shortOfMemory(
  contenders: Contender[],
  bytes: number,
  seconds: number,
): Promise<Timing[]> {
  const ballast: Buffer[] = [];
  const timings: Timing[] = [];
  for (const contender of contenders) {
    while (freemem() > bytes) ballast.push(Buffer.alloc(BALLAST_BYTES, 1));
    timings.push(await searchFor(seconds, contender));
  }
  ballast.length = 0;
  return timings;
}
