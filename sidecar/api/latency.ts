import { z } from "@hono/zod-openapi";
import type { Embedder } from "../embedding/embedder.ts";
import { type History, RANGE_NAMES } from "../metrics/history.ts";
import { figures } from "../metrics/tally.ts";
import { KINDS } from "../metrics/timer.ts";
import { modelStatus, modelStatusOf } from "./model-status.ts";
import { createRoutes, json, type Routes } from "./routing.ts";

const query = z.object({
  range: z.enum(RANGE_NAMES).default("1h"),
  kind: z.enum(KINDS).optional().describe("By default all but `background_image`."),
  sidecar: z.string().max(400).optional().describe("One of several, by name. By default all."),
});

export const latency = z.object({
  range: z.enum(RANGE_NAMES),
  kind: z.enum(KINDS).nullable(),
  step_seconds: z.int(),
  points: z
    .array(figures.extend({ at: z.iso.datetime().describe("When its bucket begins.") }))
    .describe("Oldest first, with no gap. The last is still being filled."),
  overall: figures,
  kinds: z.record(z.enum(KINDS), z.int()).describe("The requests of each kind in the range."),
  model: modelStatus,
});
export type Latency = z.infer<typeof latency>;

export const latencyRoutes = (history: History, main: () => Embedder): Routes =>
  createRoutes().openapi(
    {
      method: "get",
      path: "/",
      summary: "Latency by stage, throughput and errors over time",
      request: { query },
      responses: { 200: json(latency, "The history") },
    },
    async (context) => {
      const { range, kind, sidecar } = context.req.valid("query");
      const model = modelStatusOf(main());
      return context.json(
        { range, kind: kind ?? null, ...(await history.chart(range, kind, sidecar)), model },
        200,
      );
    },
  );
