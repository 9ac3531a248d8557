import { setTimeout } from "node:timers/promises";
import ms from "ms";
import pRetry from "p-retry";
import type { JobView } from "../api/jobs.ts";
import type { FollowUp } from "../jobs/follow-up.ts";
import type { Call } from "./command.ts";
import { EXIT, exitWith } from "./exit-codes.ts";
import { segment } from "./paths.ts";
import { precisionLines } from "./precision-lines.ts";
import { progressBar } from "./progress.ts";
import { Refusal } from "./refusal.ts";
import type { SidecarClient } from "./sidecar-client.ts";
import { note, show } from "./terminal.ts";
import { trainingLines } from "./training-lines.ts";

const POLL_MS = 300;
const ONLY_AS_JSON = ["curve", "confusion"];
/** A job goes on after the sidecar restarts, so watching it does too. */
const THROUGH_A_RESTART = {
  retries: 60,
  factor: 1,
  shouldRetry: ({ error }: { error: Error }) => !(error instanceof Refusal),
};

export const timeLeft = ({ progress: { seconds_left: seconds } }: JobView): string =>
  seconds === null ? "" : `, ${ms(seconds * 1000, { long: true })} left`;

/** Shows a job's progress until it ends. */
export async function followJob(client: SidecarClient, id: string): Promise<JobView> {
  const read = (): Promise<JobView> => client.admin("GET", `/_lookalike/jobs/${segment(id)}`);
  let job = await read();
  const bar = progressBar("{state} {bar} {value}/{total}{left}");
  bar.start(0, 0, { state: job.state, left: "" });
  try {
    for (; ; job = await pRetry(read, THROUGH_A_RESTART)) {
      bar.setTotal(job.progress.total);
      bar.update(job.progress.done, { state: job.state, left: timeLeft(job) });
      if (job.finished_at) return job;
      await setTimeout(POLL_MS);
    }
  } finally {
    bar.stop();
  }
}

function inWords(key: string, value: unknown): string[] {
  const label = key.replaceAll("_", " ");
  if (ONLY_AS_JSON.includes(key)) return [];
  if (key === "seconds") return [`time: about ${ms(Number(value) * 1000, { long: true })}`];
  if (key === "disk_bytes") return [`disk: about ${(Number(value) / 2 ** 20).toFixed(1)} MB`];
  const shown = (each: unknown): string =>
    typeof each === "object" ? JSON.stringify(each) : `${each}`;
  if (key === "names") return [`names: ${[value].flat().join(", ")}`];
  return [value].flat().map((each) => `${label}: ${shown(each)}`);
}

function linesOf({ type, state, error, result }: JobView): string[] {
  const lines = Object.entries(result ?? {}).flatMap(
    ([key, value]) =>
      precisionLines(type, key, value) ?? trainingLines(type, key, value) ?? inWords(key, value),
  );
  return [`${type} ${state}${error ? `: ${error}` : ""}`, ...lines.map((line) => `  ${line}`)];
}

export function exitCodeOf({ state, result }: JobView): number {
  if (state !== "done") return EXIT.failed;
  const { skipped, failed, lacking, holds } = result ?? {};
  return skipped || failed || lacking || holds === false ? EXIT.needsAttention : EXIT.done;
}

export function reportJob(job: JobView, flags: Call["flags"]): void {
  show(flags, job, linesOf);
  exitWith(exitCodeOf(job));
}

/** Also waits for the re-tagging that the job has started, if any. */
export async function followToTheEnd({ client, flags }: Call, id: string): Promise<void> {
  const job = await followJob(client, id);
  reportJob(job, flags);
  if (!job.result?.retag_job) return;
  const retagging = await followJob(client, job.result.retag_job);
  // A command prints one JSON value.
  if (flags.json) exitWith(exitCodeOf(retagging));
  else reportJob(retagging, flags);
}

/** Reports a change that has been made, and waits for the job that brings stored products into line. */
export async function followChange(call: Call, change: Partial<FollowUp>): Promise<void> {
  for (const warning of change.warnings ?? []) note(`Warning: ${warning}`);
  if (!change.job) return show(call.flags, change, () => ["Done."]);
  const job = await followJob(call.client, change.job);
  show(call.flags, job, linesOf);
  // The job also goes through images that had failed before, which are not this change's doing.
  exitWith(exitCodeOf({ ...job, result: { ...job.result, failed: 0 } }));
}
