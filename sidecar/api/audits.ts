import { z } from "@hono/zod-openapi";
import type { Parts } from "../audits/parts.ts";
import { auditReport, auditSummary } from "../audits/report.ts";
import { precisionStatus, statusOf } from "../audits/status.ts";
import { LookalikeError } from "../errors.ts";
import { onModel } from "../profiles/pins.ts";
import { modelName } from "../profiles/profile.ts";
import type { ReportStore } from "../store/reports.ts";
import { tuningReport, tuningSummary } from "../tuning/report.ts";
import { createRoutes, json, page, profileParams as params, type Routes } from "./routing.ts";

export function auditRoutes(parts: Parts): Routes {
  const { registry } = parts.background;
  const routes = createRoutes();

  routes.openapi(
    {
      method: "get",
      path: "/{name}/precision",
      summary: "Each index's plan, its latest audit, and whether that met the target",
      request: { params },
      responses: { 200: json(z.object({ indices: z.array(precisionStatus) }), "The status") },
    },
    async (context) => {
      const layout = registry.existing(context.req.valid("param").name);
      return context.json({ indices: await statusOf(parts, layout) }, 200);
    },
  );

  function history(
    kind: string,
    store: Pick<ReportStore<object>, "get" | "list">,
    { summary, whole }: Record<"summary" | "whole", z.ZodObject>,
  ): void {
    routes.openapi(
      {
        method: "get",
        path: `/{name}/${kind}`,
        summary: `List the stored ${kind} of the active model, or of the one named`,
        request: { params, query: page.extend({ model: modelName.optional() }) },
        responses: {
          200: json(z.object({ total: z.int(), reports: z.array(summary) }), "Newest first"),
        },
      },
      (context) => {
        const { model, ...paging } = context.req.valid("query");
        const layout = onModel(registry.existing(context.req.valid("param").name), model);
        const { total, reports } = store.list(layout, paging);
        return context.json({ total, reports: reports.map((each) => summary.parse(each)) }, 200);
      },
    );

    routes.openapi(
      {
        method: "get",
        path: `/{name}/${kind}/{id}`,
        summary: `Read one of the stored ${kind} in full`,
        request: { params: params.extend({ id: z.string() }) },
        responses: { 200: json(whole, "The report") },
      },
      (context) => {
        const { name, id } = context.req.valid("param");
        const report = store.get(registry.existing(name).profile.name, id);
        if (report) return context.json(whole.parse(report), 200);
        throw new LookalikeError("not_found", `the ${kind} of [${name}] hold no [${id}]`);
      },
    );
  }

  history("audits", parts.audits, { summary: auditSummary, whole: auditReport });
  history("tunings", parts.tunings, { summary: tuningSummary, whole: tuningReport });
  return routes;
}
