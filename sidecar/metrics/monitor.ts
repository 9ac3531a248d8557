/** Hears of what happens, and tells both Prometheus and the latency history. */

import { Counter, Histogram, type Registry } from "prom-client";
import { sum } from "simple-statistics";
import { LookalikeError } from "../errors.ts";
import type { Job } from "../store/jobs.ts";
import { observe } from "./histogram.ts";
import type { History } from "./history.ts";
import { CLIENT_LEFT, KINDS, STAGES, TIMES, type Timer } from "./timer.ts";

const SECONDS = [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 120];
const OUTCOMES = ["ok", "rejected", "abandoned", "error"] as const;
const SOURCES = ["query", "product"] as const;
const IMAGE_OUTCOMES = ["cached", "unchanged", "embedded", "failed"] as const;
const JOB_OUTCOMES = ["done", "failed", "cancelled"] as const;

type Source = (typeof SOURCES)[number];

export interface Monitor {
  served(timer: Timer, status: number): void;
  images(source: Source, outcome: "cached" | "unchanged" | "embedded", count?: number): void;
  imageFailed(source: Source, error: unknown): void;
  /** Notes how many images wait for the model now. */
  lookAtQueue(): void;
  expectJobs(types: Iterable<string>): void;
  jobFinished(job: Job): void;
}

function outcomeOf(status: number): (typeof OUTCOMES)[number] {
  if (status >= 500 || status === 429) return "error";
  if (status === CLIENT_LEFT) return "abandoned";
  return status >= 400 ? "rejected" : "ok";
}

export function createMonitor(
  registry: Registry,
  history: History,
  queued: () => Record<string, number>,
): Monitor {
  const named = (name: string, help: string, ...labelNames: string[]) =>
    ({ name: `lookalike_${name}`, help, labelNames, registers: [registry] as Registry[] }) as const;
  const counter = (...about: Parameters<typeof named>): Counter => new Counter(named(...about));
  const histogram = (...about: Parameters<typeof named>): Histogram =>
    new Histogram({ ...named(...about), buckets: SECONDS });

  const requests = counter("requests_total", "Requests that have ended.", "kind", "outcome");
  const totals = histogram("request_duration_seconds", "Until the reply begins.", "kind");
  const stages = histogram(
    "stage_duration_seconds",
    "A request's time in one stage, if it had any.",
    "kind",
    "stage",
  );
  const images = counter("images_total", "Images that needed a vector.", "source", "outcome");
  const failures = counter("image_failures_total", "Failed images, by error.", "source", "code");
  const jobs = counter("jobs_finished_total", "Jobs that have ended.", "type", "outcome");
  const shortfalls = counter("audits_below_target_total", "Audits that fell short of the target.");

  // Prometheus sees no increase in a series that first appears at 1.
  for (const kind of KINDS) {
    totals.zero({ kind });
    for (const outcome of OUTCOMES) requests.inc({ kind, outcome }, 0);
  }
  for (const source of SOURCES)
    for (const outcome of IMAGE_OUTCOMES) images.inc({ source, outcome }, 0);

  return {
    served(timer, status) {
      const { kind } = timer;
      const times = timer.times();
      const outcome = outcomeOf(status);
      requests.inc({ kind, outcome });
      totals.observe({ kind }, times.total / 1000);
      for (const stage of STAGES)
        if (times[stage] > 0) stages.observe({ kind, stage }, times[stage] / 1000);
      const tally = history.current(kind);
      tally.requests++;
      if (outcome === "error") tally.errors++;
      for (const name of TIMES) observe(tally.times[name], times[name]);
    },
    images(source, outcome, count = 1) {
      if (count === 0) return;
      images.inc({ source, outcome }, count);
      if (outcome === "cached") history.current("images").hits += count;
      if (outcome === "embedded") history.current("images").misses += count;
    },
    imageFailed(source, error) {
      images.inc({ source, outcome: "failed" });
      failures.inc({ source, code: error instanceof LookalikeError ? error.code : "internal" });
    },
    lookAtQueue() {
      const depth = sum(Object.values(queued()));
      if (depth === 0) return;
      const tally = history.current("images");
      tally.deepestQueue = Math.max(tally.deepestQueue, depth);
    },
    expectJobs(types) {
      for (const type of types) for (const outcome of JOB_OUTCOMES) jobs.inc({ type, outcome }, 0);
    },
    jobFinished({ type, state, result }) {
      jobs.inc({ type, outcome: state });
      const { holds, standby } = (result ?? {}) as { holds?: boolean; standby?: boolean };
      if (type === "audit" && holds === false && !standby) shortfalls.inc();
    },
  };
}
