import { collectDefaultMetrics, type Registry } from "prom-client";
import type { Parts } from "../audits/parts.ts";
import type { JobRunner } from "../jobs/runner.ts";
import type { RunningModels } from "../models/running.ts";
import { eachModel } from "../profiles/stored-shape.ts";
import { version } from "../version.ts";
import { createGauges } from "./gauges.ts";
import { createIndexGauges } from "./index-gauges.ts";

export interface Metrics {
  contentType: string;
  /** In Prometheus's text format. */
  scrape(): Promise<string>;
}

/** Adds to the registry what is read at the time of a scrape. */
export function createMetrics(
  registry: Registry,
  parts: Parts,
  jobs: JobRunner,
  running: RunningModels,
): Metrics {
  collectDefaultMetrics({ register: registry });
  // Gauges with a counter's name, which promtool refuses. Each only sums another.
  for (const name of ["handles", "requests", "resources"])
    registry.removeSingleMetric(`nodejs_active_${name}_total`);

  const { gauge, reset } = createGauges(registry);
  const build = gauge("build_info", "Always 1.", "version");
  // Two folders may share a name.
  const ofModel = ["model", "id"];
  const state = gauge("model_state", "1 for the state that a model is in.", ...ofModel, "state");
  const where = ["runtime", "device", "precision"];
  const info = gauge("model_info", "1 while a model is ready.", ...ofModel, ...where);
  const roles = gauge(
    "profile_model",
    "1 for each model of a profile.",
    "profile",
    ...ofModel,
    "role",
  );
  const queue = gauge("model_queue_depth", "Images that wait for a model.", "priority");
  const unfinished = gauge("jobs", "Jobs that have not ended.", "type", "state");
  const readIndices = createIndexGauges(registry, parts);

  async function scrape(): Promise<string> {
    // They are the same from every sidecar, and only the primary holds the audits.
    if (parts.background.team.role !== "follower") await readIndices();
    reset();
    build.set({ version }, 1);
    for (const embedder of running.inUse()) {
      const own = { model: embedder.model.name, id: embedder.model.id };
      const status = embedder.status();
      for (const each of ["loading", "ready", "failed"])
        state.set({ ...own, state: each }, Number(each === status.state));
      if (status.state === "ready") {
        const { runtime, device, precision } = status;
        info.set({ ...own, runtime, device, precision }, 1);
      }
      for (const [priority, depth] of Object.entries(embedder.queued()))
        queue.inc({ priority }, depth);
    }
    for (const { profile, space, onStandby } of parts.background.registry
      .all()
      .flatMap(eachModel)) {
      const labels = { profile: profile.name, model: space.model?.name ?? "own", id: space.id };
      roles.set({ ...labels, role: onStandby ? "standby" : "active" }, 1);
    }
    for (const job of jobs.unfinished()) unfinished.inc({ type: job.type, state: job.state });
    return registry.metrics();
  }

  return { contentType: registry.contentType, scrape };
}
