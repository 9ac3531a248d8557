import { setTimeout } from "node:timers/promises";
import { sum } from "simple-statistics";
import { processes } from "../processes.ts";

const SAMPLE_MS = 150;

/** Of the sidecar and the processes that the work starts: a job's child, or a command. */
export async function withPeakMemory<Value>(
  sidecar: number,
  work: () => Promise<Value>,
): Promise<{ value: Value; peakMb: number; riseMb: number }> {
  const older = new Set((await processes()).map(({ pid }) => pid));
  async function residentMb(): Promise<number> {
    const counted = (await processes()).filter(
      ({ pid, parent }) =>
        pid === sidecar || (!older.has(pid) && [sidecar, process.pid].includes(parent)),
    );
    return sum(counted.map(({ mb }) => mb));
  }
  const startMb = await residentMb();
  let [peakMb, running] = [startMb, true];
  const working = work().finally(() => {
    running = false;
  });
  while (running) {
    await Promise.race([working, setTimeout(SAMPLE_MS)]);
    peakMb = Math.max(peakMb, await residentMb());
  }
  return { value: await working, peakMb, riseMb: peakMb - startMb };
}
