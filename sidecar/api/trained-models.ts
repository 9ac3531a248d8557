/** The same four routes for each kind of model: outfits and brands. */

import { z } from "@hono/zod-openapi";
import type { Context } from "hono";
import type { Layout } from "../profiles/stored-shape.ts";
import { activateOutfits } from "../recommending/outfits/activation.ts";
import type { Parts } from "../recommending/parts.ts";
import { brandReport, outfitReport } from "../recommending/reports.ts";
import { versionings } from "../store/schema.ts";
import type { ModelKind, TrainedModel } from "../store/trained-models.ts";
import { userOf } from "./record-changes.ts";
import {
  acknowledged,
  createRoutes,
  type Env,
  json,
  profileParams as params,
  type Routes,
} from "./routing.ts";

const modelParams = params.extend({ id: z.string() });

/** How the products are rewritten, where they must be. */
export const writeQuery = z.object({
  versioning: z.enum(versionings).optional(),
  max_per_second: z.coerce.number().optional(),
  rewrite: z.stringbool().optional(),
});

const modelView = z.object({
  id: z.string(),
  state: z
    .enum(["active", "standby", "stored", "other_model"])
    .describe(
      "Writes store the vectors of one on `standby` too. `other_model`: it reads another embedding model than the active one.",
    ),
  embedding_model: z
    .string()
    .nullable()
    .describe("The id of the only model whose vectors it can read."),
  created_at: z.iso.datetime(),
  activated_at: z.iso.datetime().nullable().describe("When it last became active."),
});
const listOf = <Report extends z.ZodType>(report: Report) =>
  z.object({
    active: z.string().nullable(),
    models: z.array(modelView.extend({ report })).describe("Newest first."),
  });
export const outfitModels = listOf(outfitReport);
export const brandModels = listOf(brandReport);
export type OutfitModels = z.infer<typeof outfitModels>;
export type BrandModels = z.infer<typeof brandModels>;

export const modelActivation = acknowledged.extend({
  id: z.string(),
  job: z
    .string()
    .optional()
    .describe("Where products lack its vectors: it is active once this job has written them."),
});
export type ModelActivation = z.infer<typeof modelActivation>;

function viewOf(
  { space }: Layout,
  model: TrainedModel,
): z.infer<typeof modelView> & { report: unknown } {
  const own = model.active ? "active" : model.bank ? "standby" : "stored";
  return {
    id: model.id,
    state: model.space && model.space !== space.id ? "other_model" : own,
    embedding_model: model.space || null,
    created_at: model.createdAt.toISOString(),
    activated_at: model.activatedAt?.toISOString() ?? null,
    report: model.report,
  };
}

export function trainedModelRoutes(parts: Parts, kind: ModelKind): Routes {
  const { trained, background } = parts;
  const { existing } = background.registry;
  const routes = createRoutes();
  const activated = { 200: json(modelActivation, "In use, or on its way") };

  async function activate(
    context: Context<Env>,
    model: TrainedModel,
    options: object,
  ): Promise<ModelActivation> {
    const { id, profile } = model;
    const job =
      kind === "outfits"
        ? await activateOutfits(parts, existing(profile), model, { options, user: userOf(context) })
        : void trained.activate(model);
    context.set("change", {
      profile,
      summary: `${job ? "Started to activate" : "Activated"} the model of ${kind} ${id}`,
    });
    return { acknowledged: true, id, job };
  }

  routes.openapi(
    {
      method: "get",
      path: `/{name}/${kind}/models`,
      summary: `The trained models of ${kind}, each with its evaluation and baselines`,
      request: { params },
      responses: {
        200: json<z.ZodType>(kind === "outfits" ? outfitModels : brandModels, "The models"),
      },
    },
    (context) => {
      const layout = existing(context.req.valid("param").name);
      const models = trained.list(layout.profile.name, kind).map((each) => viewOf(layout, each));
      return context.json({ active: trained.active(layout, kind)?.id ?? null, models }, 200);
    },
  );

  routes.openapi(
    {
      method: "post",
      path: `/{name}/${kind}/models/{id}/activate`,
      summary: "Put a trained model to use",
      request: { params: modelParams, query: writeQuery },
      responses: activated,
    },
    async (context) => {
      const { name, id } = context.req.valid("param");
      const model = trained.get(existing(name), kind, id);
      return context.json(await activate(context, model, context.req.valid("query")), 200);
    },
  );

  routes.openapi(
    {
      method: "post",
      path: `/{name}/${kind}/rollback`,
      summary: "Go back to the model that was active before",
      request: { params, query: writeQuery },
      responses: activated,
    },
    async (context) => {
      const model = trained.previous(existing(context.req.valid("param").name), kind);
      return context.json(await activate(context, model, context.req.valid("query")), 200);
    },
  );

  routes.openapi(
    {
      method: "delete",
      path: `/{name}/${kind}/models/{id}`,
      summary: "Delete a trained model that is not active",
      request: { params: modelParams },
      responses: { 200: json(acknowledged, "Deleted") },
    },
    (context) => {
      const { name, id } = context.req.valid("param");
      trained.remove(existing(name), kind, id);
      context.set("change", { profile: name, summary: `Deleted the model of ${kind} ${id}` });
      return context.json({ acknowledged: true as const }, 200);
    },
  );

  return routes;
}
