import { z } from "@hono/zod-openapi";
import type { Report } from "../color/training/learn.ts";
import type { Registry } from "../profiles/registry.ts";
import type { Tagging } from "../tagging/tagging.ts";
import { requirePhotos } from "../tagging/tags.ts";
import {
  acknowledged,
  createRoutes,
  json,
  profileParams as params,
  type Routes,
} from "./routing.ts";

const modelParams = params.extend({ id: z.string() });

const point = z.object({
  threshold: z.number(),
  coverage: z.number(),
  precision: z.number().nullable(),
});
const summary = point.extend({
  id: z.string(),
  embedding_model: z.string().describe("The id of the only model whose vectors it can read."),
  created_at: z.iso.datetime(),
  names: z.array(z.string()),
});
const report = summary.extend({
  wanted_precision: z.number(),
  threshold_found: z.boolean(),
  products: z.object({ training: z.int(), validation: z.int(), test: z.int() }),
  curve: z.array(point),
  confusion: z.object({
    rows: z.array(z.string()).describe("The true colors."),
    columns: z.array(z.string().nullable()).describe("The tags. Null is no tag."),
    counts: z.array(z.array(z.int())),
  }),
});
const colorStatus = z.object({
  model: z.string().describe("The id of the model in use, or `default`."),
  names: z.array(z.string()),
  threshold: z.number(),
  trained: z.array(summary).describe("Newest first, with their figures on their test splits."),
});

export type ColorReport = z.infer<typeof report>;
export type ColorStatus = z.infer<typeof colorStatus>;

const viewOf = (stored: {
  id: string;
  space: string;
  createdAt: Date;
  report: unknown;
}): z.infer<typeof report> => ({
  id: stored.id,
  embedding_model: stored.space,
  created_at: stored.createdAt.toISOString(),
  ...(stored.report as Report),
});

export function colorModelRoutes(registry: Registry, { models, tags, activate }: Tagging): Routes {
  const routes = createRoutes();

  routes.openapi(
    {
      method: "get",
      path: "/{name}/color",
      summary: "The color model and threshold in use, and the models that have been trained",
      request: { params },
      responses: { 200: json(colorStatus, "The profile's color settings") },
    },
    (context) => {
      const layout = registry.existing(context.req.valid("param").name);
      requirePhotos(layout);
      const { id, model } = models.inUse(layout);
      const trained = models.list(layout.profile.name).map((each) => summary.parse(viewOf(each)));
      return context.json(
        { model: id, names: model.names, threshold: tags.thresholdOf(layout), trained },
        200,
      );
    },
  );

  routes.openapi(
    {
      method: "get",
      path: "/{name}/color/models/{id}",
      summary: "Precision against coverage, and the confusion matrix, of a trained model",
      request: { params: modelParams },
      responses: { 200: json(report, "Measured on its test split") },
    },
    (context) => {
      const { name, id } = context.req.valid("param");
      return context.json(viewOf(models.get(name, id)), 200);
    },
  );

  routes.openapi(
    {
      method: "post",
      path: "/{name}/color/models/{id}/activate",
      summary: "Tag with this model, or with `default`, and re-tag the stored products",
      request: { params: modelParams },
      responses: {
        200: json(
          acknowledged.extend({ retag_job: z.string().optional(), warnings: z.array(z.string()) }),
          "In use",
        ),
      },
    },
    async (context) => {
      const { name, id } = context.req.valid("param");
      return context.json(
        { acknowledged: true as const, ...(await activate(registry.existing(name), id)) },
        200,
      );
    },
  );

  routes.openapi(
    {
      method: "delete",
      path: "/{name}/color/models/{id}",
      summary: "Delete a trained model that is not active",
      request: { params: modelParams },
      responses: { 200: json(acknowledged, "Deleted") },
    },
    (context) => {
      const { name, id } = context.req.valid("param");
      models.remove(registry.existing(name), id);
      return context.json({ acknowledged: true as const }, 200);
    },
  );

  return routes;
}
