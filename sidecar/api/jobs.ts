import { z } from "@hono/zod-openapi";
import type { JobRunner } from "../jobs/runner.ts";
import type { Job } from "../store/jobs.ts";
import { jobStates } from "../store/schema.ts";
import { createRoutes, json, type Routes } from "./routing.ts";

const LISTED_JOBS = 100;

const params = z.object({ id: z.string() });
const jobView = z.object({
  id: z.string(),
  type: z.string(),
  profile: z.string(),
  state: z.enum(jobStates),
  automatic: z.boolean().describe("The sidecar started it by itself."),
  progress: z.object({ done: z.int(), total: z.int(), seconds_left: z.int().nullable() }),
  result: z.any(),
  error: z.string().nullable(),
  created_at: z.iso.datetime(),
  finished_at: z.iso.datetime().nullable(),
});

export type JobView = z.infer<typeof jobView>;

function viewOf(job: Job): JobView {
  const { id, type, profile, state, done, total, result, error } = job;
  return {
    id,
    type,
    profile,
    state,
    automatic: job.automatic,
    progress: { done, total, seconds_left: job.secondsLeft },
    result,
    error,
    created_at: job.createdAt.toISOString(),
    finished_at: job.finishedAt?.toISOString() ?? null,
  };
}

export function jobRoutes(runner: JobRunner): Routes {
  const routes = createRoutes();

  routes.openapi(
    {
      method: "post",
      path: "/",
      summary: "Start a job",
      request: {
        body: json(
          z.looseObject({ type: z.string(), profile: z.string() }),
          "With the type's options",
        ),
      },
      responses: { 200: json(params, "Queued") },
    },
    async (context) => {
      const { type, profile, ...options } = context.req.valid("json");
      return context.json({ id: await runner.submit(type, profile, options) }, 200);
    },
  );

  routes.openapi(
    {
      method: "get",
      path: "/",
      summary: `List the latest ${LISTED_JOBS} jobs`,
      responses: { 200: json(z.object({ jobs: z.array(jobView) }), "Newest first") },
    },
    (context) => context.json({ jobs: runner.latest(LISTED_JOBS).map(viewOf) }, 200),
  );

  routes.openapi(
    {
      method: "get",
      path: "/{id}",
      summary: "Read a job",
      request: { params },
      responses: { 200: json(jobView, "The job") },
    },
    (context) => context.json(viewOf(runner.get(context.req.valid("param").id)), 200),
  );

  routes.openapi(
    {
      method: "post",
      path: "/{id}/cancel",
      summary: "Cancel a job that has not finished",
      request: { params },
      responses: { 200: json(jobView, "The job") },
    },
    (context) => {
      const { id } = context.req.valid("param");
      runner.cancel(id);
      return context.json(viewOf(runner.get(id)), 200);
    },
  );

  return routes;
}
