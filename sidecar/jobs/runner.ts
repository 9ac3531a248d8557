import { randomUUID } from "node:crypto";
import type { Logger } from "pino";
import { errorBody, invalidRequest, LookalikeError } from "../errors.ts";
import type { Registry } from "../profiles/registry.ts";
import type { Layout } from "../profiles/stored-shape.ts";
import type { Job, JobStore } from "../store/jobs.ts";
import type { JobType } from "./job-type.ts";
import { onceStored, persistently } from "./persistence.ts";
import { createProgressReporter } from "./progress.ts";

export interface JobRunner {
  submit(
    type: string,
    profile: string,
    options: object,
    automatic?: boolean,
    startedBy?: string | null,
  ): Promise<string>;
  unfinished(): Job[];
  get(id: string): Job;
  list: JobStore["list"];
  cancel(id: string): void;
  /** Takes up what was queued or running at the last stop. */
  resume(): void;
  close(): Promise<void>;
}

interface Parts {
  store: JobStore;
  registry: Registry;
  types: Map<string, JobType>;
  onFinished?: (job: Job) => void;
  /** Never rejects. A job is not done until other sidecars have what it has put to use. */
  spread?: (signal: AbortSignal) => Promise<unknown>;
  log: Logger;
}

/** Runs the oldest job that writes, and beside it the oldest that only reads. Automatic ones go last. */
export function createJobRunner(parts: Parts): JobRunner {
  const { store, registry, types, onFinished, spread, log } = parts;
  const running = new Map<
    string,
    { job: Job; writes: boolean; abort: AbortController; ended: Promise<void> }
  >();
  let closed = false;

  function resolve(typeName: string, profile: string): { type: JobType; layout: Layout } {
    const type = types.get(typeName);
    if (!type) {
      const reason = `there is no job type [${typeName}]; the types are ${[...types.keys()].join(", ")}`;
      throw new LookalikeError("invalid_request", reason);
    }
    return { type, layout: registry.existing(profile) };
  }

  function finish(id: string, outcome: Partial<Job>): void {
    store.update(id, { ...outcome, secondsLeft: null, finishedAt: new Date() });
    onFinished?.(get(id));
  }

  async function run(job: Job, signal: AbortSignal): Promise<void> {
    const { id, checkpoint, automatic } = job;
    await onceStored(() => store.update(id, { state: "running" }), signal);
    if (signal.aborted) return;
    const progress = createProgressReporter((changes) => store.update(id, changes));
    let outcome: Partial<Job>;
    try {
      const { type, layout } = resolve(job.type, job.profile);
      const context = { layout, signal, progress, automatic, checkpoint: checkpoint ?? undefined };
      const result = await persistently(
        (attempt) => type.run(job.options, attempt),
        context,
        (reason) => log.warn(`the ${job.type} job ${id} is waiting: ${reason}`),
      );
      await spread?.(signal);
      outcome = { state: "done", result };
    } catch (error) {
      if (!signal.aborted) log.error({ err: error }, `the ${job.type} job ${id} failed`);
      outcome = { state: "failed", error: errorBody(error).error.reason };
    }
    await onceStored(() => finish(id, outcome), signal);
  }

  function resume(): void {
    for (const job of closed ? [] : store.unfinished()) {
      const writes = types.get(job.type)?.writes(job.options) ?? false;
      const rival = [...running.values()].find((other) => other.writes === writes);
      if (rival?.job.automatic && !job.automatic && !rival.abort.signal.aborted) {
        store.update(rival.job.id, { state: "queued", secondsLeft: null });
        rival.abort.abort();
      }
      if (rival) continue;
      const abort = new AbortController();
      const ended = run(job, abort.signal)
        .finally(() => running.delete(job.id))
        .then(resume)
        .catch((error) => log.error({ err: error }, "jobs cannot be stored"));
      running.set(job.id, { job, writes, abort, ended });
    }
  }

  function get(id: string): Job {
    const job = store.get(id);
    if (!job) throw new LookalikeError("not_found", `there is no job [${id}]`);
    return job;
  }

  return {
    get,
    resume,
    list: store.list,
    unfinished: store.unfinished,
    async submit(type, profile, given, automatic, startedBy) {
      const { type: jobType, layout } = resolve(type, profile);
      const { data: options, error } = jobType.options.safeParse(given);
      if (error) throw invalidRequest(error);
      await jobType.check?.(options, layout);
      const id = randomUUID();
      store.add({
        id,
        type,
        profile,
        options: jobType.toStore?.(options, layout) ?? options,
        automatic,
        startedBy,
        state: "queued",
        createdAt: new Date(),
      });
      resume();
      return id;
    },
    cancel(id) {
      if (get(id).finishedAt) return;
      finish(id, { state: "cancelled" });
      running.get(id)?.abort.abort();
    },
    async close() {
      closed = true;
      for (const { abort } of running.values()) abort.abort();
      await Promise.all([...running.values()].map(({ ended }) => ended));
    },
  };
}
