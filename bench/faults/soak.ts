import { readdir, stat } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { execa } from "execa";
import { sum } from "simple-statistics";
import { every } from "../../sidecar/indexing/background/every.ts";
import { type Sample, type Trend, trendsOf } from "./flatness.ts";
import type { Rig } from "./rig.ts";
import { createPlay, type Outcome } from "./round.ts";
import { ADMIN } from "./sidecar-process.ts";

const SAMPLE_MS = 3_000;
const ROUND_MS = 30_000;
const MEGABYTE = 2 ** 20;

async function sample({ sidecar, data }: Rig): Promise<Sample> {
  const text = await (await fetch(`${sidecar.url}/_lookalike/metrics`, { headers: ADMIN })).text();
  const metric = (name: string): number => Number(text.match(`\n${name} (\\S+)`)?.[1]);
  const children = ["-o", "rss=", "--ppid", `${sidecar.servingPid()}`];
  const { stdout: kilobytes } = await execa("ps", children, { lines: true });
  // The log is the harness's choice, and no file of the sidecar's.
  const files = (await readdir(data.path, { recursive: true })).filter((name) => name !== "log");
  const sizes = await Promise.all(files.map((name) => stat(join(data.path, name))));
  return {
    rssMb: metric("process_resident_memory_bytes") / MEGABYTE,
    modelRssMb: sum(kilobytes.map(Number)) / 1024,
    heapMb: metric("nodejs_heap_size_used_bytes") / MEGABYTE,
    handles: metric("process_open_fds"),
    dataMb: sum(sizes.map(({ size }) => size)) / MEGABYTE,
  };
}

/** Rounds with no fault. Each has new indices and a new job, and each request a new caller. */
export async function soak(
  rig: Rig,
  minutes: number,
  rate: number,
): Promise<{ outcomes: Outcome[]; trends: Trend[] }> {
  const play = createPlay(rig);
  const pace = { rate, calmMs: 1_000, faultMs: 0 };
  const [samples, outcomes]: [Sample[], Outcome[]] = [[], []];
  const over = AbortSignal.timeout(minutes * 60_000);

  async function loading(): Promise<void> {
    while (!over.aborted) {
      outcomes.push(
        await play({ fault: () => setTimeout(ROUND_MS), spares: ["url", "image"] }, pace),
      );
      const latest = Object.entries(samples.at(-1) ?? {});
      console.error(latest.map(([key, value]) => `${key} ${value.toFixed(1)}`).join("  "));
    }
  }

  const sampling = every(SAMPLE_MS, over, async () => void samples.push(await sample(rig)));
  await Promise.all([loading(), sampling]);
  return { outcomes, trends: trendsOf(samples) };
}
