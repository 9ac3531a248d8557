import type { Metrics } from "../metrics/metrics.ts";
import { createRoutes, type Routes } from "./routing.ts";

export const metricRoutes = ({ scrape, contentType }: Metrics): Routes =>
  createRoutes().openapi(
    {
      method: "get",
      path: "/",
      summary: "Metrics for Prometheus",
      responses: { 200: { description: "In its text format" } },
    },
    async (context) => context.body(await scrape(), 200, { "Content-Type": contentType }),
  );
