import { z } from "@hono/zod-openapi";
import type { Embedder, ModelInfo } from "../embedding/embedder.ts";
import { presets } from "../embedding/sources/presets.ts";
import { LookalikeError } from "../errors.ts";
import { comparison } from "../models/comparison.ts";
import { coverageOf, modelCoverage } from "../models/coverage.ts";
import type { Parts } from "../models/parts.ts";
import { rollBack, type Switched, switchModel } from "../models/switching.ts";
import { tied, tiedToOthers } from "../models/tied.ts";
import { eachModel } from "../profiles/stored-shape.ts";
import {
  acknowledged,
  createRoutes,
  json,
  profileParams as params,
  type Routes,
} from "./routing.ts";

const candidate = z.object({ runtime: z.string(), device: z.string(), precision: z.string() });

const modelView = candidate.partial().extend({
  id: z.string(),
  name: z.string(),
  family: z.string(),
  dims: z.int(),
  input_size: z.int(),
  text: z.boolean().describe("Whether it has a text side."),
  source: z.string().describe("`owner/name@revision` on the hub, or a folder."),
  state: z.enum(["unloaded", "loading", "ready", "failed"]),
  error: z.string().optional(),
  images_per_second: z.number().optional().describe("Of the model alone, in its trial."),
  batch_size: z.int().optional(),
  passed_over: z.array(candidate.extend({ reason: z.string() })),
});
export type ModelView = z.infer<typeof modelView>;

const modelList = z.object({
  models: z.array(
    modelView.extend({
      default: z.boolean().describe("New profiles get it."),
      profiles: z.array(z.object({ name: z.string(), role: z.enum(["active", "standby"]) })),
    }),
  ),
  presets: z.array(z.object({ name: z.string(), model: z.string() })),
});
export type ModelList = z.infer<typeof modelList>;

const profileModel = modelView.extend({
  coverage: modelCoverage,
  tied_to_other: z
    .array(tied)
    .describe("What this model does without, as it was made for another."),
});
export type ProfileModel = z.infer<typeof profileModel>;

const profileModels = z.object({
  active: profileModel.nullable().describe("Null for a shop's own vectors of no known model."),
  standby: profileModel.nullable(),
  can_roll_back: z.boolean().describe("The model on standby was the active one until a switch."),
  comparison: comparison.nullable().describe("From the latest audit that named a model."),
  job: z.string().nullable().describe("A change_model or retire_model job that has not ended."),
});
export type ProfileModels = z.infer<typeof profileModels>;

const switched = acknowledged.extend({
  active: z.string().describe("The id of the model that searches use now."),
  job: z.string().optional().describe("Brings the states and tags of stored products into line."),
  warnings: z.array(z.string()),
});
export type ModelSwitched = z.infer<typeof switched>;

function viewOf(model: ModelInfo, running: Embedder[]): ModelView {
  const { id, name, family, dims, inputSize, origin } = model;
  const source = "folder" in origin ? origin.folder : `${origin.repository}@${origin.revision}`;
  const info = { id, name, family, dims, input_size: inputSize, text: Boolean(model.text), source };
  const status = running.find((each) => each.model.id === id)?.status();
  if (status?.state !== "ready") return { ...info, state: "unloaded", ...status, passed_over: [] };
  const { imagesASecond, batchSize, passedOver, ...rest } = status;
  const pace = { images_per_second: imagesASecond, batch_size: batchSize };
  return { ...info, ...rest, ...pace, passed_over: passedOver };
}

export const modelRoutes = ({ background: { registry, embedders } }: Parts): Routes =>
  createRoutes().openapi(
    {
      method: "get",
      path: "/",
      summary: "The embedding models in use, where each runs, and the presets",
      responses: { 200: json(modelList, "The default first") },
    },
    (context) => {
      const uses = registry.all().flatMap(eachModel);
      const all = [embedders.default.model, ...uses.flatMap(({ space }) => space.model ?? [])];
      const models = [...new Map(all.map((model) => [model.id, model])).values()].map((model) => ({
        ...viewOf(model, embedders.list()),
        default: model.id === embedders.default.model.id,
        profiles: uses
          .filter(({ space }) => space.id === model.id)
          .map(({ profile, onStandby }) => ({
            name: profile.name,
            role: onStandby ? ("standby" as const) : ("active" as const),
          })),
      }));
      const offered = [...presets].map(([name, model]) => ({ name, model }));
      return context.json({ models, presets: offered }, 200);
    },
  );

export function profileModelRoutes(parts: Parts): Routes {
  const { background, jobs } = parts;
  const { registry, embedders } = background;
  const routes = createRoutes();

  const replyTo = (name: string, { job, warnings }: Switched): ModelSwitched => ({
    acknowledged: true,
    active: registry.existing(name).space.id,
    job,
    warnings,
  });

  routes.openapi(
    {
      method: "get",
      path: "/{name}/models",
      summary: "The active model and the one on standby, with the products that each can find",
      request: { params },
      responses: { 200: json(profileModels, "As of the last refresh") },
    },
    async (context) => {
      const layout = registry.existing(context.req.valid("param").name);
      const { profile, pins } = layout;
      const coverages = await coverageOf(background, layout);
      const describing = eachModel(layout).map(
        async (own, at) =>
          own.space.model && {
            ...viewOf(own.space.model, embedders.list()),
            coverage: coverages[at] as ProfileModel["coverage"],
            tied_to_other: await tiedToOthers(parts, layout, own),
          },
      );
      const [active = null, standby = null] = await Promise.all(describing);
      const job = jobs
        .unfinished()
        .find((each) => each.profile === profile.name && /^(change|retire)_model$/.test(each.type));
      const steps = { can_roll_back: pins.switched === true, job: job?.id ?? null };
      return context.json({ active, standby, comparison: pins.comparison ?? null, ...steps }, 200);
    },
  );

  routes.openapi(
    {
      method: "post",
      path: "/{name}/models/switch",
      summary: "Search with the model on standby from now on. The old one stays written",
      request: {
        params,
        body: {
          ...json(z.strictObject({ force: z.boolean().optional() }), "`force` overrules a refusal"),
          required: false,
        },
      },
      responses: { 200: json(switched, "Switched") },
    },
    async (context) => {
      const { name } = context.req.valid("param");
      const force = context.req.valid("json")?.force ?? false;
      const layout = registry.existing(name);
      // A request that is sent twice must not swap the models back.
      if (layout.pins.switched) {
        const reason = `the profile [${name}] has switched to ${layout.space.model?.name} already: a roll-back undoes that`;
        throw new LookalikeError("conflict", reason);
      }
      const done = await switchModel(parts, layout, force);
      context.set("change", { profile: name, summary: done.summary });
      return context.json(replyTo(name, done), 200);
    },
  );

  routes.openapi(
    {
      method: "post",
      path: "/{name}/models/rollback",
      summary: "Undo the switch of model, at once",
      request: { params },
      responses: { 200: json(switched, "Rolled back") },
    },
    async (context) => {
      const { name } = context.req.valid("param");
      const done = await rollBack(parts, registry.existing(name));
      context.set("change", { profile: name, summary: done.summary });
      return context.json(replyTo(name, done), 200);
    },
  );

  return routes;
}
