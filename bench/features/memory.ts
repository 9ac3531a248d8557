import { setTimeout } from "node:timers/promises";
import { execa } from "execa";
import { sum } from "simple-statistics";

const SAMPLE_MS = 150;

async function processes(): Promise<{ pid: number; parent: number; mb: number }[]> {
  const listing = execa("ps", ["-A", "-o", "pid=,ppid=,rss="]);
  return (await listing).stdout
    .split("\n")
    .map((line) => line.trim().split(/\s+/).map(Number))
    .map(([pid = 0, parent = 0, kb = 0]) => ({ pid, parent, mb: kb / 1024 }))
    .filter(({ pid }) => pid !== listing.pid);
}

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
