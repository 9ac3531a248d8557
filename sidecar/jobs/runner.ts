import { randomUUID } from "node:crypto";
import type { Logger } from "pino";
import { errorBody, invalidRequest, LookalikeError } from "../errors.ts";
import type { Registry } from "../profiles/registry.ts";
import type { Layout } from "../profiles/stored-shape.ts";
import type { Job, JobStore } from "../store/jobs.ts";
import type { JobType } from "./job-type.ts";

const PROGRESS_EVERY_MS = 250;

export interface JobRunner {
  submit(type: string, profile: string, options: object): string;
  get(id: string): Job;
  latest(count: number): Job[];
  cancel(id: string): void;
  /** Takes up what was queued or running at the last stop. */
  resume(): void;
  close(): Promise<void>;
}

interface Parts {
  store: JobStore;
  registry: Registry;
  types: Map<string, JobType>;
  log: Logger;
}

/** Runs one job at a time, oldest first, so that jobs never crowd out live traffic. */
export function createJobRunner({ store, registry, types, log }: Parts): JobRunner {
  let current: { id: string; abort: AbortController } | undefined;
  let queue: Promise<void> = Promise.resolve();
  let closed = false;

  function resolve(typeName: string, profile: string): { type: JobType; layout: Layout } {
    const type = types.get(typeName);
    if (!type) {
      const reason = `there is no job type [${typeName}]; the types are ${[...types.keys()].join(", ")}`;
      throw new LookalikeError("invalid_request", reason);
    }
    const layout = registry.get(profile);
    if (!layout) throw new LookalikeError("not_found", `there is no profile [${profile}]`);
    return { type, layout };
  }

  async function run({ id, type: typeName, profile, options }: Job): Promise<void> {
    const abort = new AbortController();
    const { signal } = abort;
    current = { id, abort };
    store.update(id, { state: "running" });
    let reportedAt = 0;
    const progress = (done: number, total: number): void => {
      if (done < total && Date.now() - reportedAt < PROGRESS_EVERY_MS) return;
      reportedAt = Date.now();
      store.update(id, { done, total });
    };
    let outcome: Partial<Job>;
    try {
      const { type, layout } = resolve(typeName, profile);
      outcome = { state: "done", result: await type.run(options, { layout, signal, progress }) };
    } catch (error) {
      if (!signal.aborted) log.error({ err: error }, `the ${typeName} job ${id} failed`);
      outcome = { state: "failed", error: errorBody(error).error.reason };
    }
    current = undefined;
    if (!signal.aborted) store.update(id, { ...outcome, finishedAt: new Date() });
  }

  function resume(): void {
    queue = queue
      .then(async () => {
        for (let job = store.next(); job && !closed; job = store.next()) await run(job);
      })
      .catch((error) => log.error({ err: error }, "jobs cannot be stored"));
  }

  function get(id: string): Job {
    const job = store.get(id);
    if (!job) throw new LookalikeError("not_found", `there is no job [${id}]`);
    return job;
  }

  return {
    get,
    resume,
    latest: store.latest,
    submit(type, profile, given) {
      const { data: options, error } = resolve(type, profile).type.options.safeParse(given);
      if (error) throw invalidRequest(error);
      const id = randomUUID();
      store.add({ id, type, profile, options, state: "queued", createdAt: new Date() });
      resume();
      return id;
    },
    cancel(id) {
      if (get(id).finishedAt) return;
      store.update(id, { state: "cancelled", finishedAt: new Date() });
      if (current?.id === id) current.abort.abort();
    },
    async close() {
      closed = true;
      current?.abort.abort();
      await queue;
    },
  };
}
